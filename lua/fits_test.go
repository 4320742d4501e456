package lua_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

const fitsLimit = 8 * tenure.MiB

func readFits(name string) string { return string(must(os.ReadFile("testdata/fits/" + name))) }

// newUnrefused makes a state with testdata/fits/prelude.lua. The test fails if anything sees a refusal in it.
func newUnrefused(t *testing.T, config tenure.Config) *lua.State {
	config.NearLimit = func(r stats.Refusal) stats.Bytes {
		t.Errorf("NearLimit: %v", &r)
		return 0
	}
	s := newState(t, lua.Options{
		Heap: config, Grants: lua.GrantFiles,
		OnRefusal: func(_ *tenure.Heap, r *stats.Refusal) { t.Errorf("OnRefusal: %v", r) },
	})
	t.Cleanup(func() {
		if n := must(s.Heap().Stats(stats.WantCounts)).Counts.Refusals; n != 0 {
			t.Errorf("%d refusals were counted", n)
		}
	})
	check(s.SetGlobal("LIMIT", int64(config.Limit)))
	check(s.SetGlobal("make", func(n int) string { return strings.Repeat("y", n) }))
	expect(t, s, readFits("prelude.lua"), "")
	return s
}

// runFits runs each script of a file, which starts with a comment that names it.
func runFits(t *testing.T, file string) {
	for script := range strings.SplitSeq(readFits(file), "\n\n") {
		name, _, _ := strings.Cut(strings.TrimPrefix(script, "-- "), "\n")
		t.Run(name, func(t *testing.T) { expect(t, newUnrefused(t, tenure.Config{Limit: fitsLimit}), script, "") })
	}
}

func TestWhatGrowsNeedsNoSecondCopy(t *testing.T) { runFits(t, "growth.txt") }

func TestDeadFinalizersCauseNoRefusal(t *testing.T) { runFits(t, "finalizers.txt") }

func TestDeadFinalizersGiveWayToTheHost(t *testing.T) {
	s := newUnrefused(t, tenure.Config{Limit: fitsLimit})
	expect(t, s, "litter(0.7, function() make(1) end)", "")
	check(s.SetGlobal("large", strings.Repeat("y", int(fitsLimit/2))))
	expect(t, s, "large = nil litter(0.7)", "")
	check(s.Charge(fitsLimit / 2))
}

func TestFinalizersCannotPutARefusalOffForEver(t *testing.T) {
	options := small
	options.MaxSteps = 1 << 26
	s := newState(t, options)
	expect(t, s, `local meta = {}
		function meta.__gc(o) if not done then setmetatable(o, meta) end end
		setmetatable({("x"):rep(2 << 20)}, meta)
		return pcall(string.rep, "y", 2 << 20)`, "false not enough memory")
	if n := must(s.Heap().Stats(stats.WantCounts)).Counts.Refusals; n != 1 {
		t.Errorf("%d refusals were counted", n)
	}

	expect(t, s, `done = true collectgarbage() collectgarbage()
		setmetatable({("x"):rep(2 << 20)}, {__gc = function() while true do end end})`, "")
	large := strings.Repeat("y", 2<<20)
	expectError(t, s.SetGlobal("large", large), lua.ErrStepLimit)
	check(s.SetGlobal("large", large))
}
