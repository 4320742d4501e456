package lua

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// The names of the libraries.
const (
	BaseLibName      = ""
	LoadLibName      = "package"
	TabLibName       = "table"
	IoLibName        = "io"
	OsLibName        = "os"
	StringLibName    = "string"
	MathLibName      = "math"
	DebugLibName     = "debug"
	ChannelLibName   = "channel"
	CoroutineLibName = "coroutine"
)

type library int

const (
	packageLibrary library = iota
	baseLibrary
	tableLibrary
	ioLibrary
	osLibrary
	stringLibrary
	mathLibrary
	debugLibrary
	channelLibrary
	coroutineLibrary
	libraryCount
)

var libraryNames = [libraryCount]string{
	LoadLibName, "_G", TabLibName, IoLibName, OsLibName, StringLibName, MathLibName, DebugLibName, ChannelLibName, CoroutineLibName,
}

// OpenBase opens the basic functions, and pushes the table of globals.
func OpenBase(L *LState) int { return L.openLibrary(baseLibrary) }

// OpenPackage opens the library package, and pushes it.
func OpenPackage(L *LState) int { return L.openLibrary(packageLibrary) }

// OpenTable opens the library table, and pushes it.
func OpenTable(L *LState) int { return L.openLibrary(tableLibrary) }

// OpenIo opens the library io, and pushes it.
func OpenIo(L *LState) int { return L.openLibrary(ioLibrary) }

// OpenOs opens the library os, and pushes it.
func OpenOs(L *LState) int { return L.openLibrary(osLibrary) }

// OpenString opens the library string, and pushes it.
func OpenString(L *LState) int { return L.openLibrary(stringLibrary) }

// OpenMath opens the library math, and pushes it.
func OpenMath(L *LState) int { return L.openLibrary(mathLibrary) }

// OpenDebug opens the library debug, and pushes it.
func OpenDebug(L *LState) int { return L.openLibrary(debugLibrary) }

// OpenChannel opens the library channel, and pushes it.
func OpenChannel(L *LState) int { return L.openLibrary(channelLibrary) }

// OpenCoroutine opens the library coroutine, and pushes it.
func OpenCoroutine(L *LState) int { return L.openLibrary(coroutineLibrary) }

// OpenLibs opens all the libraries.
func (ls *LState) OpenLibs() {
	for library := range libraryCount {
		ls.Pop(ls.openLibrary(library))
	}
}

func (ls *LState) openLibrary(which library) int {
	m, module := ls.m, LNil
	m.whileOpen(func() {
		if m.template.open(m.vm, which) && which == packageLibrary {
			m.setPath()
		}
		module = m.export(m.vm.Tables().RawGetField(m.template.loadedIn(m.vm), libraryNames[which]))
	})
	ls.Push(module)
	return 1
}

// open reports false, and does nothing, if a module of that name is loaded. May collect.
func (t *template) open(s *vm.State, which library) bool {
	tables, name, library := s.Tables(), libraryNames[which], t.libraries[which]
	if s.IsTable(tables.RawGetField(t.loadedIn(s), name)) {
		return false
	}
	if which == baseLibrary {
		copyPairs(s, library, s.Globals)
		tables.RawSetField(s.Globals(), name, s.Globals())
		tables.RawSetField(t.loadedIn(s), name, s.Globals())
		return true
	}
	tables.RawSetField(s.Globals(), name, held(s, library))
	tables.RawSetField(t.loadedIn(s), name, held(s, library))
	switch which {
	case stringLibrary:
		s.SetMetatable(s.TypeString(vm.Nil), held(s, library))
	case ioLibrary:
		copyPairs(s, t.files, s.Registry)
	case packageLibrary:
		tables.RawSetField(s.Registry(), loadersKey, tables.RawGetField(held(s, library), "loaders"))
		tables.RawSetField(held(s, library), "loaded", t.loadedIn(s))
	}
	return true
}

// May collect.
func copyPairs(s *vm.State, from raw.Handle, to func() vm.Value) {
	for key, v, i := s.Tables().Traverse(held(s, from), 0); key != vm.Nil; key, v, i = s.Tables().Traverse(held(s, from), i) {
		s.Tables().RawSet(to(), key, v)
	}
}

// loadedIn gives the table of modules, which a host may have replaced.
func (t *template) loadedIn(s *vm.State) vm.Value {
	if loaded := s.Tables().RawGetField(s.Registry(), vm.LoadedKey); s.IsTable(loaded) {
		return loaded
	}
	return held(s, t.loaded)
}

// setPath sets package.path. May collect.
func (m *machine) setPath() {
	path := *defaultPath
	if given := os.Getenv(*pathVariable); given != "" {
		path = strings.ReplaceAll(given, ";;", ";"+path+";")
	}
	if os.PathSeparator != '/' {
		if program, err := os.Executable(); err == nil {
			path = strings.ReplaceAll(path, LuaExecDir, filepath.Dir(program))
		}
	}
	text := m.vm.Strings().New(path)
	m.vm.Tables().RawSetField(held(m.vm, m.template.libraries[packageLibrary]), "path", text)
}

var collectNative, setenvNative, dumpNative, typeNative *vm.Native

// clockNative is os.clock, which on gopher-lua is the time since the process started, and not its CPU time.
var (
	started     = time.Now()
	clockNative = vm.Builtin(vm.Native{Title: vm.Title("os.clock"), Call: func(s *vm.State) vm.Results {
		s.Push(vm.Float(time.Since(started).Seconds()))
		return 1
	}})
)

func init() {
	collectNative = vm.Builtin(vm.Native{Title: vm.Title("collectgarbage"), Call: collectGarbage})
	typeNative = vm.Builtin(vm.Native{Title: vm.Title("type"), Call: typeWithChannels})
	dumpNative = builtin(func(L *LState) int {
		L.RaiseError("GopherLua does not support the string.dump")
		return 0
	})
	setenvNative = builtin(func(L *LState) int {
		if err := os.Setenv(L.CheckString(1), L.CheckString(2)); err != nil {
			L.Push(LNil)
			L.Push(LString(err.Error()))
			return 2
		}
		L.Push(LTrue)
		return 1
	})
}

// collectGarbage is the standard function, which is its upvalue. A full collection is Go's too, as on gopher-lua.
func collectGarbage(s *vm.State) vm.Results {
	if v := s.Get(1); v == vm.Nil || s.IsString(v) && s.Text(v) == "collect" {
		s.Collector().CollectAll()
		if !machineOf(s).shed() {
			s.Push(vm.SmallInt(0))
			return 1
		}
	}
	s.Insert(1, s.Upvalue(1))
	s.Call(int(s.Top())-1, vm.All)
	return vm.Results(s.Top())
}
