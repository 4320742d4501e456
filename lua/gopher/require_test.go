package lua

import (
	"os"
	"testing"

	"github.com/tenure/tenure"
)

func bareState(t *testing.T, open ...LGFunction) *LState {
	L := NewState(Options{SkipOpenLibs: true, MaxHeap: tenure.MiB})
	t.Cleanup(L.Close)
	for _, open := range open {
		L.Pop(open(L))
	}
	return L
}

func TestRequireKnowsOnlyTheRegistrysLoaders(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(LuaPath, "")
	equal(t, os.WriteFile("secret.lua", []byte("return ..."), 0o600), nil)
	failsWith(t, bareState(t, OpenBase).DoString("require 'secret'"), "package.loaders must be a table")
	shows(t, run(t, bareState(t, OpenBase, OpenPackage), "return require 'secret'"), "secret")

	L := bareState(t, OpenPackage, OpenBase)
	loaders := L.NewTable()
	loaders.Append(L.NewFunction(func(L *LState) int { L.Push(LString("no files")); return 1 }))
	L.SetField(L.G.Registry, "_LOADERS", loaders)
	failsWith(t, L.DoString("require 'secret'"), "<string>:1: module secret not found:\n\tno files")
}

func TestRequireReportsALoop(t *testing.T) {
	failsWith(t, newState(t).DoString("package.preload = {m = function() require 'm' end} require 'm'"), "loop or previous error loading module: m")
}

func TestAHostMayBringItsOwnStringLibrary(t *testing.T) {
	L := bareState(t)
	library := L.SetFuncs(L.NewTable(), map[string]LGFunction{"same": func(*LState) int { return 1 }})
	library.RawSetString("__index", library)
	L.SetMetatable(LString(""), library)
	shows(t, run(t, L, "return ('a'):same() .. '1' + 1 .. -'2'"), "a2-2")
}

func TestLibrariesAnswerAsGopherLuas(t *testing.T) {
	L := newState(t)
	for source, want := range map[string]string{
		"return getmetatable('') == string":                                           "true",
		"return select(2, io.open('absent/file')):match('^open absent/file: ')":       "open absent/file: ",
		"return select(2, pcall(error, 'x'))":                                         "<string>:1: x",
		"return ('a'):rep(2, '-') .. math.log(1, 1) .. ('%c'):format(233)":            "aa0é",
		"return select(2, pcall(loadstring('error(\"x\")', '@name')))":                "@name:1: x",
		"local f = io.tmpfile() f:write('a\\r\\n') f:seek('set') return f:read('*l')": "a",
	} {
		shows(t, run(t, L, source), want)
	}
}

func TestAValuesTextIsItsOwnAndStays(t *testing.T) {
	L, other := newState(t), newState(t)
	thread, _ := L.NewThread()
	for _, v := range []LValue{L.NewTable(), L.NewUserData(), L.NewFunction(nil), thread, run(t, L, "return {}"), L.GetGlobal("print")} {
		text := v.String()
		shows(t, L.callOne(L.GetGlobal("tostring"), v), text)
		equal(t, v.String(), text)
	}
	equal(t, L.G.Global.String() == other.G.Global.String(), false)
}

func TestALibraryFunctionCanEnterAnotherState(t *testing.T) {
	L, other := newState(t), newState(t)
	other.SetGlobal("upper", L.GetField(L.GetGlobal("string"), "upper"))
	L.Close()
	other.SetGlobal("lower", L.GetField(L.GetGlobal("string"), "lower"))
	shows(t, run(t, other, "return upper('a') .. lower('B')"), "Ab")
}

func TestGoAndLuaNestAsDeepAsTheCallStack(t *testing.T) {
	L := newState(t)
	L.Register("through", func(L *LState) int { L.Call(1, 0); return 0 })
	run(t, L, "function down(n) if n > 0 then through(down, n - 1) end end down(250)")
	failsWith(t, L.DoString("down(1e6)"), "stack overflow")
	run(t, L, "down(250)")
}
