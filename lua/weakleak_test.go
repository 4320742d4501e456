package lua_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

func isLongPause(e stats.Event) bool {
	return e.Operation.Generation() == 2 && e.Operation != stats.OpSlice && e.Before.Tenured.Occupied > 12<<20
}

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
				if isLongPause(e) {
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

func TestStoresOfLiveWeakKeysDoNotStopAGrowingHeap(t *testing.T) {
	s := newState(t, lua.Options{})
	must(s.Heap().Subscribe(func(e stats.Event) {
		if isLongPause(e) {
			t.Errorf("%v of %v", e.Operation, e.Before.Tenured.Occupied)
		}
	}))
	expect(t, s, `
		local all, request, users, notes = {}, {}, {}, setmetatable({}, {__mode = "k"})
		for i = 1, 1000 do users[i] = {id = i} notes[users[i]] = i end
		for i = 1, 1e6 do request.user = users[i % 1000 + 1] all[i] = {i} end
		return #all`, "1000000")
}

// impatient is a context that ends when it has been asked so often, which a whole-heap collection does
// for each slice.
type impatient struct {
	context.Context
	left atomic.Int64
}

func (c *impatient) Err() error {
	if c.left.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestRevivedEntriesDieThoughCallsAreShorterThanAMarking(t *testing.T) {
	const calls = 400
	s, failed, most := newState(t, lua.Options{}), 0, stats.Bytes(0)
	must(s.Heap().Subscribe(func(e stats.Event) { most = max(most, e.Before.Tenured.Occupied) }))
	check(fail(s, `
		local w, ring, n = setmetatable({}, {__mode = "k"}), {}, 0
		function serve()
			for _ = 1, 100 do
				local o = {}
				for j = 1, 50 do o[j] = {j} end
				for j = 1, 20 do w[o[j]] = 0 end
				n = n + 1
				ring[n % 2000 + 1], w[o] = o, 0
			end
			local all = {}
			for k in pairs(w) do all[#all + 1] = k end
		end`))
	serve := must(s.Global("serve"))
	for range calls {
		ctx := &impatient{Context: background}
		ctx.left.Store(8)
		if _, err := s.Call(ctx, serve); err != nil {
			failed++
		}
	}
	if failed == 0 || failed > calls/4 || most > 60<<20 {
		t.Errorf("%d calls failed, and tenured reached %v", failed, most)
	}
}
