package vm_test

import (
	"fmt"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

// stepsOfScript runs a script in which %d stands for n.
func stepsOfScript(t *testing.T, script string, n int) lua.Steps {
	return stepsOf(t, fmt.Sprintf(script, n), tenure.Config{}, false)
}

func TestAnErrorThatRecursCostsNothingOfAFunctionsLength(t *testing.T) {
	const script = `
		local function failing(last) return load("local x = ... if x then " .. ("y = y + 1\n"):rep(500) .. " end " .. last) end
		local f, g = failing "return x.a", failing "return string.rep(x)"
		local function call(f) return select(2, pcall(f)) end
		for _ = 1, %d do assert(call(f):sub(-11) == "(local 'x')" and call(g):find("to 'rep'", 1, true)) end`
	if each := (stepsOfScript(t, script, 110) - stepsOfScript(t, script, 10)) / 100; each > 700 {
		t.Errorf("two errors take %d steps", each)
	}
}

func TestErrorsAreNamedPastWhatIsKept(t *testing.T) {
	stepsOfScript(t, `
		local source = {"return {"}
		for i = 1, %d do source[i + 1] = "function() return name" .. i .. ".x end," end
		local functions = load(table.concat(source) .. "}")()
		for _ = 1, 2 do
			for i, f in ipairs(functions) do assert(select(2, pcall(f)):find("(global 'name" .. i .. "')", 1, true)) end
		end`, 400)
}

func TestTheFirstKeyOfAQueueCostsNothingOfItsLength(t *testing.T) {
	const script = `
		local n, q = %d, {}
		for i = 1, n do q[i] = i q[i - n // 4] = nil assert(next(q)) end`
	if small, large := stepsOfScript(t, script, 2000), stepsOfScript(t, script, 20000); large > 12*small {
		t.Errorf("%d steps, and %d at ten times the size", small, large)
	}
}

func TestNextSeesEachWayToFillTheFrontOfAList(t *testing.T) {
	stepsOfScript(t, `
		for name, fill in pairs {
			index = function(t) t[7] = 1 return 7 end,
			first = function(t) t[1], t[2] = 1, 1 t[2] = 1 t[1] = nil return 2 end,
			float = function(t) t[7.0] = 1 return 7 end,
			rawset = function(t) rawset(t, 7, 1) return 7 end,
			move = function(t) table.move({1, 2}, 1, 2, 7, t) return 7 end,
			insert = function(t)
				for i = 1, #t do t[i] = nil end
				for i = 150, 200 do t[i] = nil end
				assert(#t == 0 and next(t) == nil and #t == 0)
				table.insert(t, 1) table.insert(t, 2)
				t[1] = nil
				return 2
			end,
		} do
			local t = {}
			for i = 1, %d do t[i] = i end
			for i = 1, 149 do t[i] = nil end
			assert(next(t) == 150)
			local want = fill(t)
			assert(next(t) == want, name)
		end`, 200)
}

func TestACountHookOfStepsIsCalledOnceInEachPeriod(t *testing.T) {
	stepsOfScript(t, `
		local count, calls = %d, 0
		local function hook(event) assert(event == "count") calls = calls + 1 for _ = 1, 3 * count do end end
		local co = coroutine.wrap(function() while true do for _ = 1, 1000 do end coroutine.yield() end end)
		debug.sethook(hook, "", count)
		for _ = 1, 20 do
			for _ = 1, 5 * count do end
			co() -- which has no hook
		end
		assert(select(3, debug.gethook()) == count)
		debug.sethook()
		assert(100 <= calls and calls <= 102, calls)

		local endless = coroutine.create(function() while true do pcall(string.rep, "x", 10) end end)
		debug.sethook(endless, function() calls = calls + 1 if calls > 200 then error("enough") end end, "", count)
		assert(select(2, coroutine.resume(endless)):find("enough"))`, 200)
}
