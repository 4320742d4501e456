package lua_test

import (
	"context"
	"os"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// usesEveryTable churns strings, code and finalizers, then fills the heap, and then goes on.
const usesEveryTable = `
	for i = 1, 1000 do
		local t = {"s" .. i}
		if i % 50 == 0 then setmetatable(t, {__gc = load("return " .. i)}) end
	end
	assert(not pcall(function() local list while true do list = {list} end end))
	assert(#("x"):rep(5000) == 5000)`

func TestStatesAndClonesRunAtTheSmallestLimits(t *testing.T) {
	page := stats.Bytes(os.Getpagesize())
	runIn := func(state *lua.State, err error) error {
		if err == nil {
			_, err = state.RunString(t.Context(), "small", usesEveryTable)
			check(state.Close(context.Background()))
		}
		return err
	}
	for _, c := range []struct{ smallest, ceiling stats.Bytes }{
		{max(256*tenure.KiB, 8*page), 0},
		{max(256*tenure.KiB, 24*page), 4 * tenure.GiB},
	} {
		for limit := c.smallest; limit < 3*c.smallest; limit += c.smallest / 7 {
			options := lua.Options{Heap: tenure.Config{Limit: limit, Ceiling: c.ceiling}}
			if err := runIn(lua.New(options)); err != nil {
				t.Errorf("a state of %v, with a ceiling of %v: %v", limit, c.ceiling, err)
			}
			template := must(newState(t, options).Template())
			if err := runIn(template.New(lua.CloneOptions{Limit: limit})); err != nil {
				t.Errorf("a clone of %v, with a ceiling of %v: %v", limit, c.ceiling, err)
			}
		}
	}
}
