package lua_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// inTinySlices collects only when a test says so, and then a little at a time.
var inTinySlices = lua.Options{Heap: tenure.Config{Limit: 16 * tenure.MiB, StressEvery: 1 << 30, Verify: true}}

// withSlices gives scripts slice(), which does one and gives the stage that it leaves.
func withSlices(t *testing.T) *lua.State {
	s := newState(t, inTinySlices)
	var stage stats.Stage
	must(s.Heap().Subscribe(func(e stats.Event) { stage = e.Stage }))
	check(s.SetGlobal("slice", func() (string, error) {
		err := s.Heap().Run(stats.OpSlice)
		return stage.String(), err
	}))
	return s
}

func TestAScriptNeverSeesWeakTablesHalfCleared(t *testing.T) {
	expect(t, withSlices(t), `
		local cleared, revived = 0, 0
		for turn = 1, 60, 3 do
			local list, names, keys = setmetatable({}, {__mode = "v"}), setmetatable({}, {__mode = "v"}), setmetatable({}, {__mode = "k"})
			local strong = {}
			for i = 1, 600 do
				local o = {id = i}
				strong[i], list[i], names["n" .. i], keys[o] = o, o, o, {o}
			end
			collectgarbage()
			strong = nil
			for _ = 1, turn do if slice() == "idle" then break end end
			local byKey, byIndex, byName = next(keys), list[300], names.n600
			while slice() ~= "idle" do end
			for _, o in pairs{byKey, byIndex, byName} do
				assert(list[o.id] == o and names["n" .. o.id] == o and keys[o][1] == o)
			end
			assert((byKey == nil) == (byIndex == nil) and (byKey == nil) == (byName == nil) and list[2] == nil)
			if byKey then revived = revived + 1 else cleared = cleared + 1 end
		end
		return cleared > 0, revived > 0`, "true true")
}

func TestARemovedKeyThatIsSetAgainSurvivesTheCycle(t *testing.T) {
	expect(t, withSlices(t), `
		for turn = 1, 40, 2 do
			local t, holder = {}, setmetatable({}, {__mode = "v"})
			local function name(i) return (i % 2 == 0 and "short" or ("long"):rep(20)) .. i end
			local object = {}
			t[object], holder[1] = true, object
			for i = 1, 200 do t[name(i)] = true end
			collectgarbage()
			for k in pairs(t) do t[k] = nil end
			object = nil
			for _ = 1, turn do if slice() == "idle" then break end end
			local kept = holder[1] and 1 or 0
			if holder[1] then t[holder[1]] = 0 end
			for i = 1, 200 do t[name(i)] = i end
			while slice() ~= "idle" do end
			local n = 0
			for k, v in pairs(t) do n = n + 1 assert(v == 0 and k == holder[1] or k == name(v)) end
			assert(n == 200 + kept)
		end
		return true`, "true")
}

func TestAStateIsCopiedAndExplainedInMidCycle(t *testing.T) {
	seen := map[string]bool{}
	for slices := 1; !seen["idle"]; slices += 2 {
		s := withSlices(t)
		var stage string
		check(s.Scope(func() error {
			stage = must(s.RunString(background, "test", `
				kept, dropped = {}, {}
				for i = 1, 500 do kept[i], dropped[i] = {"kept" .. i}, setmetatable({"dropped" .. i}, {__gc = function() end}) end
				collectgarbage()
				dropped = nil
				local stage
				for _ = 1, ... do stage = slice() if stage == "idle" then break end end
				return stage`, lua.Int(int64(slices))))[0].String()
			return nil
		}))
		seen[stage] = true
		if report := must(explain.Heap(background, s.Heap(), 16*tenure.MiB)); len(report.Suspects) == 0 {
			t.Errorf("while %s: no suspect", stage)
		}
		clone := must(must(s.Template()).New(lua.CloneOptions{}))
		expect(t, clone, `collectgarbage() return #kept, kept[500][1]`, "500 kept500")
		check(errors.Join(clone.Heap().Verify(), clone.Close(background)))
	}
	if !seen["marking"] || !seen["clearing"] {
		t.Errorf("it met only the stages %v", seen)
	}
}

func TestAContextThatEndsCutsAWholeHeapCollectionShort(t *testing.T) {
	s := newState(t, lua.Options{Heap: tenure.Config{Limit: 128 * tenure.MiB}})
	expect(t, s, `kept = {} for i = 1, 6e5 do kept[i] = {i} end`, "")
	cut := 0
	must(s.Heap().Subscribe(func(e stats.Event) {
		if e.Operation != stats.OpSlice && e.Operation.Generation() == 2 && e.Stage != stats.StageIdle {
			cut++
		}
	}))
	for tries := 0; cut == 0; tries++ {
		ctx, cancel := context.WithTimeout(background, 5*time.Millisecond)
		err := second(s.RunString(ctx, "test", `while true do pcall(collectgarbage) end`))
		if cancel(); !errors.Is(err, context.DeadlineExceeded) || tries == 200 {
			t.Fatalf("try %d: %v", tries, err)
		}
	}
	expect(t, s, `for i = 1, 6e5 do assert(kept[i][1] == i) end collectgarbage() return #kept`, "600000")
}
