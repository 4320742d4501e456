package lua_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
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

func TestTheShortestStringsLeaveLittleOfALimitUnused(t *testing.T) {
	var live stats.Bytes
	s := newState(t, lua.Options{
		Heap:      tenure.Config{Limit: fitsLimit},
		OnRefusal: func(_ *tenure.Heap, r *stats.Refusal) { live = r.Live },
	})
	expect(t, s, `list = {}
		pcall(function() for i = 1, 1 << 24 do list[i] = string.pack("I3", i) end end)`, "")
	var n int64
	check(eval(s, "#list").Decode(&n))
	const each = 24 + 8 + 10 // the string, its slot in the list, and its share of the table
	if needed := stats.Bytes(n * each); min(needed, live) < fitsLimit*8/10 {
		t.Errorf("refused after %d strings, which need %v, with %v live", n, needed, live)
	}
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

var mixes = flag.Int("mixes", 8, "how many seeds TestRandomMixesFit tries")

func TestRandomMixesFit(t *testing.T) {
	for seed := range *mixes {
		limit := 2*tenure.MiB + stats.Bytes(rand.New(rand.NewPCG(uint64(seed), 0)).Int64N(int64(14*tenure.MiB)))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newUnrefused(t, tenure.Config{Limit: limit})
			check(s.SetGlobal("SEED", seed))
			if err := fail(s, readFits("mix.lua")); err != nil {
				t.Error(err)
			}
		})
	}
}

// repeated makes a source of about 400 KB, with each "#" in piece replaced by the number of the turn.
func repeated(opening, piece, closing string) string {
	var source strings.Builder
	source.WriteString(opening)
	for i := 0; source.Len() < 400_000; i++ {
		source.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
	}
	return source.String() + closing
}

func TestCompilingNeedsTenTimesTheSource(t *testing.T) {
	for name, source := range map[string]string{
		"statements":  repeated("", "do local a,b=x.y,f(1,2) if a then g(a..b) end end\n", ""),
		"calls":       repeated("", "f()", ""),
		"nested":      repeated("local x return function() while x do ", "x=x+1 ", "end end"),
		"ones":        repeated("return {", "1,", "}"),
		"fields":      repeated("return {", "k#=#,", "}"),
		"records":     repeated("return {", "{id=#,name='n#',tags={1,2}},", "}"),
		"globals":     repeated("return a", "+a", ""),
		"logic":       repeated("return a", " and b or c#", ""),
		"functions":   repeated("", "function f#(a) return a+1 end ", ""),
		"closures":    repeated("return {", "function()end,", "}"),
		"numbers":     repeated("return {", "#,", "}"),
		"strings":     repeated("return {", "'k#',", "}"),
		"assignments": repeated("local x ", "x=x+1 ", ""),
		"sum":         repeated("local a return a", "+a", ""),
		"comparisons": repeated("local a return a", "<a", ""),
		"constants":   repeated("return 1", "+1", ""),
	} {
		t.Run(name, func(t *testing.T) {
			s := newState(t, lua.Options{Heap: tenure.Config{Limit: 64 * tenure.MiB}})
			expect(t, s, readFits("prelude.lua"), "")
			check(s.SetGlobal("source", source))
			expect(t, s, "code = assert(load(source))", "")
			var loaded int64
			check(eval(s, "live()").Decode(&loaded))
			expect(t, s, "code = nil", "")
			// The heap keeps an eighth of a small limit for its own needs.
			check(s.Heap().SetLimit(stats.Bytes(loaded+10*int64(len(source))) * 8 / 7))
			expect(t, s, "for _ = 1, 2 do assert(load(source)) end", "")
		})
	}
}

func TestLoadLeavesGoLittleGarbage(t *testing.T) {
	s := newState(t, lua.Options{Heap: tenure.Config{Limit: 32 * tenure.MiB}})
	source := repeated("", "function f#(a) local t = {a, 'k#'} return t end x = f#(#) ", "")
	check(s.SetGlobal("source", source))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, s, "for _ = 1, 10 do assert(load(source)) end", "")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(10*len(source)) {
		t.Errorf("loading %d bytes ten times took %d of Go's", len(source), allocated)
	}
}

func TestFoldingDropsNoLiteralThatIsInUse(t *testing.T) {
	expect(t, newState(t, lua.Options{}), `local c <const> = 40 + 2
		local a, b = c + 1, -(c)
		return a, b, c, 70 + 7, 77 + 1, 80 + 8 + 88, 88, 1 + 1 + 1 + 1, 3, -(90 + 9), 99`, "43 -42 42 77 78 176 88 4 3 -99 99")
}
