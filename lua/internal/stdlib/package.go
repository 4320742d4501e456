package stdlib

import (
	"errors"
	"os"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// PreloadKey is the registry's key for package.preload.
const PreloadKey = "_PRELOAD"

const directorySeparator = string(os.PathSeparator)

var errNoCModules = errors.New("cannot load C modules: Tenure runs only Lua and Go")

var packageFunctions = []function{
	granted(GrantSearchers, "loadlib", packageLoadlib),
	granted(GrantSearchers, "searchpath", packageSearchpath),
}

// These have the table package as their upvalue.
var (
	requireNative = vm.Builtin(vm.Native{Call: baseRequire, Resume: finishRequire, Waits: awaitsCall(requireData, 1)})
	searchers     = []function{
		plain("preload", searchPreload), plain("Lua", searchLua),
		granted(GrantSearchers, "C", searchC), granted(GrantSearchers, "all-in-one", searchCRoot),
	}
)

func pushPackage(s *vm.State, o Options) vm.Slot {
	library := pushLibrary(s, packageFunctions, 6)
	list := push(s, s.Tables().New(len(searchers), 0))
	for i, searcher := range searchers {
		if isGranted(s, searcher.needs) {
			s.Push(s.Get(library))
			setElement(s, list, int64(i+1), s.NewFunction(searcher.native, 1))
		}
	}
	setField(s, library, "searchers", s.Get(list))
	SetPaths(s, library, o)
	setField(s, library, "config", s.Strings().New(directorySeparator+"\n;\n?\n!\n-\n"))
	setField(s, library, "loaded", s.Get(pushRegistryTable(s, vm.LoadedKey)))
	setField(s, library, "preload", s.Get(pushRegistryTable(s, PreloadKey)))
	s.Push(s.Get(library))
	require := s.NewFunction(requireNative, 1)
	s.Tables().RawSetField(s.Globals(), "require", require)
	return library
}

// SetPaths gives the table package, in a slot, the paths that Open would now. May collect.
func SetPaths(s *vm.State, library vm.Slot, o Options) {
	setField(s, library, "path", s.Strings().New(withProgramDirectory(initialPath(o, "LUA_PATH", defaultPath))))
	setField(s, library, "cpath", s.Strings().New(withProgramDirectory(initialPath(o, "LUA_CPATH", defaultCPath))))
}

// initialPath gives the path in an environment variable, where ";;" stands for the standard one.
func initialPath(o Options, variable, standard string) string {
	if o.Grants&GrantSearchers == 0 {
		return ""
	}
	path, ok := os.LookupEnv(variable + "_5_4")
	if !ok {
		path, ok = os.LookupEnv(variable)
	}
	if !ok || o.IgnoreEnvironment {
		return standard
	}
	before, after, found := strings.Cut(path, ";;")
	if !found {
		return path
	}
	return strings.Trim(before+";"+standard+";"+after, ";")
}

// The slots of require, while a loader runs.
const (
	requireName = 1 + iota
	requireLoaded
	requireData
)

func baseRequire(s *vm.State) vm.Results {
	s.CheckString(requireName)
	s.SetTop(requireName)
	pushRegistryTable(s, vm.LoadedKey)
	if module := s.Index(s.Get(requireLoaded), s.Get(requireName)); vm.Truthy(module) {
		return one(s, module)
	}
	pushLoader(s)
	loader, data := s.Get(s.Top()-1), s.Get(s.Top())
	s.SetTop(requireLoaded)
	s.Push(data)
	s.Push(loader)
	if s.Push(s.Get(requireName)); s.Compat { // a loader has no data
		return s.Tasks().CallWithoutYield(1, 1)
	}
	s.Push(data)
	return s.Tasks().CallWithoutYield(2, 1)
}

func finishRequire(s *vm.State) vm.Results {
	if module := s.Pop(); module != vm.Nil {
		s.SetIndex(s.Get(requireLoaded), s.Get(requireName), module)
	}
	module := push(s, s.Index(s.Get(requireLoaded), s.Get(requireName)))
	if s.Get(module) == vm.Nil {
		s.Set(module, vm.True)
		s.SetIndex(s.Get(requireLoaded), s.Get(requireName), vm.True)
	}
	if !s.Compat {
		s.Push(s.Get(requireData))
	}
	return above(s, module-1)
}

// pushLoader pushes the loader of the module that the first argument names, and its data. May collect.
func pushLoader(s *vm.State) {
	field := "searchers"
	if s.Compat {
		field = "loaders"
	}
	list := push(s, s.Field(s.Upvalue(1), field))
	if !s.IsTable(s.Get(list)) {
		s.Errorf("'package.%s' must be a table", field)
	}
	var b vm.Buffer
	b.Init(s)
	b.AddText("module '")
	b.AddValue(s.Get(1))
	b.AddText("' not found:")
	for i := int64(1); s.Tables().RawGetInt(s.Get(list), i) != vm.Nil; i++ {
		s.Burn(1)
		result := push(s, s.Tables().RawGetInt(s.Get(list), i))
		s.Push(s.Get(1))
		if s.Call(1, 2); s.IsFunction(s.Get(result)) {
			return
		}
		if s.IsText(s.Get(result)) {
			b.AddText("\n\t")
			b.AddValue(s.Get(result))
		}
		s.SetTop(result - 1)
	}
	b.Finish()
	raiseJoined(s, 1)
}

func packageLoadlib(s *vm.State) vm.Results {
	s.CheckString(1)
	s.CheckString(2)
	fail(s, errNoCModules.Error())
	s.Push(s.Strings().New("absent"))
	return 3
}
