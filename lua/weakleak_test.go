package lua_test

import (
	"fmt"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// Each script has 8 to 14 MiB alive, and drops over 100 MiB that only a weak table refers to.
func TestAWeakTableWhoseEntriesAreHandledInEveryCycleStillLosesThem(t *testing.T) {
	const script = `
		local w, ring, early, n, most = setmetatable({}, {__mode = %q}), {}, {}, 0, 0
		local function add(o, lasts) %s end
		local function handle() %s end
		for i = 1, 400 do early[i] = {} w[early[i]] = early end
		for i = 1, 1.6e6 do
			local o, lasts = {i}, i %% 50 == 0
			if lasts then
				for j = 1, 50 do o[j] = {j} end
				ring[i // 50 %% 2000 + 1] = o
			end
			add(o, lasts)
			if i %% 5000 == 0 then handle() most = math.max(most, collectgarbage "count" // 1024) end
		end
		return most < %d or most`
	const appendIfLasting = `if lasts then n = n + 1 w[n] = o end`
	for name, c := range map[string]struct {
		mode, add, handle string
		mostMiB           int
		mayStop           bool // for the whole heap
	}{
		"a key is removed":       {"k", `w[o] = 0`, `w[table.remove(early)] = nil`, 50, false},
		"table.move":             {"v", appendIfLasting, `table.move(w, 2, n + 1, 1) n = n - 1`, 50, true},
		"a loop closes the gaps": {"v", appendIfLasting, `local m = 0 for i = 1, n do local v = w[i] w[i] = nil if v then m = m + 1 w[m] = v end end n = m`, 50, true},
		"the keys are listed":    {"k", `for j = 0, lasts and 19 or -1 do w[o[j] or o] = 0 end`, `local all = {} for k in pairs(w) do all[#all + 1] = k end`, 100, true},
	} {
		t.Run(name, func(t *testing.T) {
			s, stops := newState(t, lua.Options{}), 0
			must(s.Heap().Subscribe(func(e stats.Event) {
				if e.Operation.Generation() == 2 && e.Operation != stats.OpSlice && e.Before.Tenured.Occupied > 12<<20 {
					stops++
				}
			}))
			expect(t, s, fmt.Sprintf(script, c.mode, c.add, c.handle, c.mostMiB), "true")
			if stops > 0 && !c.mayStop {
				t.Errorf("%d pauses went through the whole heap", stops)
			}
		})
	}
}
