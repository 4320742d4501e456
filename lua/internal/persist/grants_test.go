package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
)

// listLibrary gives the name of everything in the library's tables, sorted.
const listLibrary = `
	local names, seen = {}, {}
	local function list(t, path)
		seen[t] = true
		for k, v in pairs(t) do
			names[#names + 1] = path .. k
			if type(v) == "table" and not seen[v] and k ~= "loaded" then list(v, path .. k .. ".") end
		end
	end
	list(_G, "")
	table.sort(names)
	return table.concat(names, " ")`

func TestTheRestoringHostsGrantsDecideWhatExists(t *testing.T) {
	const touchAll = `for _, t in ipairs{_G, io, os, debug, package, package.searchers} do t.mine = 1 end`
	for _, source := range []string{"", touchAll} {
		for _, grants := range [][2]lua.Grant{{lua.GrantAll, 0}, {0, lua.GrantAll}, {lua.GrantFiles | lua.GrantDebug, lua.GrantExit | lua.GrantSearchers}} {
			then, now := lua.Options{Heap: small, Grants: grants[0]}, lua.Options{Heap: small, Grants: grants[1]}
			want := must(newState(t, now, source).RunString(background, "list", listLibrary))[0].String()
			expect(t, restore(t, save(newState(t, then, source)), now), listLibrary, want)
		}
	}
}

func TestWhatIsNotGrantedIsNilWhereverItWasHeld(t *testing.T) {
	saved := newState(t, lua.Options{Heap: small, Grants: lua.GrantAll}, `
		local open, searchC = io.open, package.searchers[3]
		function held() return open, searchC end
		keyed, list, tenure.mine = {[os.execute] = 1, kept = 2}, {os.getenv, print}, 3
		calls = 0
		debug.sethook(function() calls = calls + 1 end, "c")
		calls = 0`)
	s := restore(t, save(saved), lua.Options{Heap: small})
	expect(t, s, `return next(keyed), list[1], list[2] == print, tenure.snapshot, tenure.mine, calls, held()`, "kept nil true nil 3 0 nil nil")
	expect(t, s, `return package.path, (load(string.dump(held)))`, " nil")
}

func TestWhatTheHostTookAwayStaysAway(t *testing.T) {
	saved := newState(t, lua.Options{Heap: small}, `load, string.rep, package.loaded.math, math, os = nil`)
	s := restore(t, save(saved), lua.Options{Heap: small, Grants: lua.GrantAll})
	expect(t, s, `return load, string.rep, ("").rep, math, os, (pcall(require, "math")), type(dofile)`, "nil nil nil nil nil false function")
}

func TestATableInThePlaceOfALibraryIsKept(t *testing.T) {
	saved := newState(t, lua.Options{Heap: small}, `
		real, utf8 = utf8, {char = 1, len = 2, a = 3, b = 4, c = 5, d = 6}
		table, string = string, table`)
	s := restore(t, save(saved), lua.Options{Heap: small})
	expect(t, s, `return utf8.char, real.char(65), real == require "utf8", table.rep("a", 2), string.concat{1, 2}, ("a"):upper()`, "1 A true aa 12 A")
}

func TestUntouchedPathsAreTheRestoringHosts(t *testing.T) {
	options := lua.Options{Heap: small, Grants: lua.GrantSearchers}
	untouched, changed := save(newState(t, lua.Options{Heap: small}, "")), save(newState(t, options, `package.path = "mine/?.lua"`))
	t.Setenv("LUA_PATH_5_4", "theirs/?.lua")
	expect(t, restore(t, untouched, options), `return package.path`, "theirs/?.lua")
	expect(t, restore(t, changed, options), `return package.path`, "mine/?.lua")
}

func TestACallOfAFunctionThatIsNotGrantedFailsTheRestore(t *testing.T) {
	saved := newState(t, lua.Options{Heap: small, Grants: lua.GrantFiles, Stdin: strings.NewReader("coroutine.yield() return 1")}, `
		co = coroutine.wrap(function() return dofile() end) co()`)
	file := save(saved)
	expect(t, restore(t, file, lua.Options{Heap: small, Grants: lua.GrantFiles}), `return co()`, "1")
	_, err := lua.Restore(background, bytes.NewReader(file), lua.Options{Heap: small})
	if !errors.Is(err, lua.ErrNotRestorable) || !strings.Contains(fmt.Sprint(err), "not granted") {
		t.Error(err)
	}
}
