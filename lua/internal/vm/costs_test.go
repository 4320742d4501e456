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
