package lua

import (
	"os"
	"strings"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Hosts sandbox require by what they put in the registry, or leave out of it. So it knows of no loader but those.

const loadersKey = "_LOADERS"

var requireNative, preloadLoaderNative, fileLoaderNative *vm.Native

func init() {
	requireNative, preloadLoaderNative, fileLoaderNative = builtin(require), builtin(findPreloaded), builtin(findFile)
}

// loading is the Value of what stands for a module until its loader returns.
type loading struct{}

func isLoading(module LValue) bool {
	ud, ok := module.(*LUserData)
	return ok && ud.Value == loading{}
}

func require(L *LState) int {
	name, loaded := L.CheckString(1), L.GetField(L.G.Registry, vm.LoadedKey)
	module := L.GetField(loaded, name)
	if isLoading(module) {
		L.RaiseError("loop or previous error loading module: %s", name)
	} else if LVIsFalse(module) {
		loader := L.findLoader(name)
		L.SetField(loaded, name, &LUserData{Value: loading{}, Metatable: LNil})
		result := L.callOne(loader, LString(name))
		if module = L.GetField(loaded, name); isLoading(module) {
			if module = result; isNil(result) {
				module = LTrue
			}
			L.SetField(loaded, name, module)
		}
	}
	L.Push(module)
	return 1
}

func (ls *LState) findLoader(name string) *LFunction {
	loaders, ok := ls.GetField(ls.G.Registry, loadersKey).(*LTable)
	if !ok {
		ls.RaiseError("package.loaders must be a table")
	}
	var reasons []string
	for i := 1; !isNil(loaders.RawGetInt(i)); i++ {
		switch found := ls.callOne(loaders.RawGetInt(i), LString(name)).(type) {
		case *LFunction:
			return found
		case LString:
			if len(reasons) < mostReasons {
				reasons = append(reasons, string(found[:min(len(found), longestReasons)]))
			}
		}
	}
	ls.RaiseError("module %s not found:\n\t%s, ", name, strings.Join(reasons, "\n\t"))
	return nil
}

// These bound the Go memory of a search, whose loaders and path a script may have chosen.
const mostReasons, longestReasons, longestPath = 64, 16 << 10, 4096

func (ls *LState) packageField(name string) LValue {
	return ls.GetField(ls.GetField(ls.environment(), LoadLibName), name)
}

func (ls *LState) preloaded() *LTable {
	preload, ok := ls.packageField("preload").(*LTable)
	if !ok {
		ls.RaiseError("package.preload must be a table")
	}
	return preload
}

// PreloadModule puts a loader in package.preload.
func (ls *LState) PreloadModule(name string, loader LGFunction) {
	if ls.m.vm != nil { // or else its first call gives the reason
		ls.SetField(ls.preloaded(), name, ls.NewFunction(loader))
	}
}

func findPreloaded(L *LState) int {
	name := L.CheckString(1)
	loader := L.GetField(L.preloaded(), name)
	if isNil(loader) {
		loader = LString("no field package.preload['" + name + "']")
	}
	L.Push(loader)
	return 1
}

func findFile(L *LState) int {
	stem := strings.ReplaceAll(L.CheckString(1), ".", string(os.PathSeparator))
	templates, ok := L.packageField("path").(LString)
	if !ok {
		L.RaiseError("package.path must be a string")
	}
	var reasons strings.Builder
	for template := range strings.SplitSeq(string(templates), LuaPathSep) {
		if L.m.whyEnding() != nil {
			break
		} else if len(template)+strings.Count(template, LuaPathMark)*len(stem) > longestPath {
			continue
		}
		path := strings.ReplaceAll(template, LuaPathMark, stem)
		if _, err := os.Stat(path); err == nil {
			L.Push(L.loadModule(path))
			return 1
		} else if reasons.Len() < longestReasons {
			reasons.WriteString("\n\t" + err.Error())
		}
	}
	L.Push(LString(strings.TrimPrefix(reasons.String(), "\n\t")))
	return 1
}

// loadModule reads the file into the heap, since a script may have chosen it.
func (ls *LState) loadModule(path string) (chunk LValue) {
	m := ls.m
	var err error
	if failure := ls.run(nil, func() {
		if err = stdlib.LoadFile(m.vm, path, "t"); err == nil {
			m.setEnvironment(ls.environment())
			chunk = m.export(m.vm.Pop())
		}
	}); failure != nil {
		ls.throw(failure)
	} else if err != nil {
		ls.RaiseError("%v", err)
	}
	return chunk
}
