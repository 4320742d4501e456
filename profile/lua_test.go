package profile_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

func newState(t *testing.T, options lua.Options) *lua.State {
	options.Grants = lua.GrantAll
	state := must(lua.New(options))
	t.Cleanup(func() { _ = state.Close(context.Background()) })
	return state
}

// runMain runs a script as the command does.
func runMain(t *testing.T, state *lua.State, p *profile.Profile, source string) error {
	main := must(state.LoadString(t.Context(), "app.lua", source))
	_, err := state.CallMain(t.Context(), main, func() { check(p.SnapshotAtExit()) })
	return err
}

// luaPicture is a sink that puts the last snapshot's named references into words.
type luaPicture struct {
	picture
	facts []string
}

func (p *luaPicture) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Snapshot:
		p.facts = nil
	case *trace.Object:
		for _, ref := range r.References {
			fact := fmt.Sprint(p.Type(r.Type).Name, " ", r.Label, ": ", ref.Kind, " ", ref.Name, " ", ref.Function)
			if ref.Kind == trace.RefIndex {
				fact += fmt.Sprint(ref.Index)
			}
			if ref.Weak {
				fact += " weak"
			}
			p.facts = append(p.facts, strings.Join(strings.Fields(fact), " "))
		}
	}
	return p.picture.Write(r)
}

func TestLuaSnapshotSpeaksInTheScriptsNames(t *testing.T) {
	state := newState(t, lua.Options{})
	var got luaPicture
	p := must(profile.Start(state.Heap(), profile.Options{Sink: &got}))
	check(runMain(t, state, p, `local cache = {}
		local function lookup() return cache end
		local M = {inline = function() return cache end}
		function M.method() return cache end
		function global() return cache end
		local record = setmetatable({first = {}}, {})
		record.grown, record.more = {}, {}
		local mixed = {[1 << 60] = {}, [2.5] = {}, [true] = {}, [record] = {}, ["a b"] = {}}
		local weak = setmetatable({[77] = record, [78] = {}}, {__mode = "v"})
		local co = coroutine.create(function(...) local parked = {} coroutine.yield() end)
		coroutine.resume(co, {})
		for _ = 1, 3 do lookup(record.first) end`))
	for _, want := range []string{
		"coroutine main: local cache main chunk (app.lua)", "coroutine main: local co main chunk (app.lua)",
		"function lookup (app.lua:2): upvalue cache", "function inline (app.lua:3): upvalue cache",
		"function method (app.lua:4): upvalue cache", "function global (app.lua:5): upvalue cache",
		"table : field inline", "table : property metatable", "table hash : index 1152921504606846976", "table hash : entry 2.5",
		"table hash : entry true", "table hash : entry table", "table hash : key", "table hash : field a b", "table hash : index 77 weak",
		"coroutine anonymous function (app.lua:10): local parked anonymous function (app.lua:10)",
		"coroutine anonymous function (app.lua:10): local ... anonymous function (app.lua:10)",
	} {
		if !slices.Contains(got.facts, want) {
			t.Errorf("no %q", want)
		}
	}
	if !slices.ContainsFunc(got.facts, func(f string) bool { return strings.HasSuffix(f, ": field more") }) {
		t.Error("no field called more")
	}
	for _, fact := range got.facts {
		if strings.HasSuffix(fact, " weak") && fact != "table hash : index 77 weak" {
			t.Errorf("a cache shows: %q", fact)
		}
	}
}

func TestLastSnapshotHasTheMainChunksLocalsHoweverItEnds(t *testing.T) {
	for _, ending := range []string{
		"", "return 1", "return print()", "return (function() end)()", "error('x')", "local x = nil + 1", "os.exit(3)",
		"coroutine.wrap(os.exit)()", "while true do end", "local c <close> = setmetatable({}, {__close = function() end})",
		"big = nil; return (function() global = ('x'):rep(1e6) end)()",
	} {
		state := newState(t, lua.Options{MaxSteps: 1e6})
		var got picture
		p := must(profile.Start(state.Heap(), profile.Options{Sink: &got}))
		_ = runMain(t, state, p, "local big = ('x'):rep(1e6)\n"+ending)
		if n := len(got.ends); n == 0 || got.ends[n-1].Bytes < 1e6 || got.openings[n-1].Reason != trace.ReasonExit {
			t.Errorf("%q: %+v", ending, got.ends)
		}
	}
}

func TestLuaSitesHaveTheLineThatCausedThem(t *testing.T) {
	state := newState(t, lua.Options{})
	var p *profile.Profile
	check(state.SetGlobal("start", must(state.NewFunction(func(lua.Call) (err error) {
		p, err = profile.Start(state.Heap(), profile.Options{Exact: true})
		return err
	}))))
	must(state.RunString(t.Context(), "app.lua", `start() kept = {}
		local function fill(i)
			kept[i] = true
			return ("x"):rep(100 + i)
		end
		local function deep(n) if n == 0 then return {} end return (deep(n - 1)) end
		coroutine.wrap(function() for i = 1, 100 do pcall(fill, i) end end)()
		deep(1000)
		for i = 1, 20 do load("return {}", "@chunk" .. i)() collectgarbage() end`))
	stacks := map[string]int64{}
	for _, site := range p.Sites() {
		words := []string{site.Type}
		for _, f := range site.Frames[:min(len(site.Frames), 3)] {
			words = append(words, f.Name+" "+f.Location())
		}
		if stacks[strings.Join(words, ", ")] += site.AllocatedObjects; len(site.Frames) > 32 {
			t.Errorf("a stack of %d", len(site.Frames))
		}
	}
	for stack, least := range map[string]int64{
		"string, fill app.lua:4, anonymous function app.lua:7, main chunk app.lua:7":      100,
		"table slots, fill app.lua:3, anonymous function app.lua:7, main chunk app.lua:7": 3,
		"table, deep app.lua:6, deep app.lua:6, deep app.lua:6":                           1,
		"table, main chunk chunk19:1, main chunk app.lua:9":                               1, // in a dead block's place
	} {
		if stacks[stack] < least {
			t.Errorf("%d at %q, among %v", stacks[stack], stack, stacks)
		}
	}
}

func TestWatchingChangesNothing(t *testing.T) {
	const script = `
		local kept, finalized, weak = {}, 0, setmetatable({}, {__mode = "k"})
		local meta = {__gc = function() finalized = finalized + 1 end}
		print(pcall(function()
			for i = 1, math.huge do
				local box = (1 << 60) + i
				kept[i] = {i, box, name = "n" .. i, f = function() return box end, {i, i}}
				weak[setmetatable({}, meta)] = ("w"):rep(i % 300):sub(2)
				if i % 1500 == 0 then tenure.snapshot() print(collectgarbage("count"), finalized, kept[i]) end
			end
		end))
		print(#kept, finalized, {})`
	var want string
	for _, options := range []*profile.Options{nil, {}, {Exact: true}, {Sample: 100, Ring: trace.MinRing}} {
		var out bytes.Buffer
		state := newState(t, lua.Options{Heap: tenure.Config{Limit: 3 * stats.MiB}, Stdout: &out})
		main := must(state.LoadString(t.Context(), "app.lua", script))
		var atEnd func()
		if options != nil {
			options.Trace = io.Discard
			p := must(profile.Start(state.Heap(), *options))
			atEnd = func() { check(p.SnapshotAtExit()) }
		}
		if _, err := state.CallMain(t.Context(), main, atEnd); err != nil {
			t.Fatalf("with %+v: %v, after %s", options, err, &out)
		}
		heap := must(state.Heap().Stats(stats.WantCounts | stats.WantMemory))
		got := fmt.Sprintf("%s%d steps, %+v, %d bytes", &out, state.Steps(), heap.Counts, heap.Memory.Allocated)
		if want == "" {
			want = got
		}
		if got != want || heap.Counts.Refusals == 0 {
			t.Errorf("with %+v:\n%s\nwant:\n%s", options, got, want)
		}
	}
}

func TestHostTakesSnapshotsOfARunningScript(t *testing.T) {
	state := newState(t, lua.Options{Heap: tenure.Config{Nursery: 64 * stats.KiB}})
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := state.RunString(ctx, "app.lua", `
			local function nest(n, ...) if n > 0 then return select(2, pcall(nest, n - 1, {}, ...)) end return coroutine.yield({...}) end
			while true do local co = coroutine.wrap(nest) co(20) co() load("return {a = 1}")() end`)
		done <- err
	}()
	for range 30 {
		p := must(profile.Start(state.Heap(), profile.Options{Sample: 256}))
		check(state.Heap().Collect(0))
		check(p.Dump(new(picture)))
		check(p.Stop())
	}
	if stop(); !strings.Contains((<-done).Error(), "canceled") {
		t.Error("the script failed")
	}
}

// The limit strikes at many different allocations, so that snapshots meet half-made objects and frames.
func TestSnapshotsInsideRefusedAllocationsAreSound(t *testing.T) {
	state := newState(t, lua.Options{Heap: tenure.Config{Limit: 512 * stats.KiB}})
	snapshots := 0
	check(state.SetGlobal("restart", must(state.NewFunction(func(lua.Call) error {
		if p := profile.Of(state.Heap()); p != nil {
			check(p.Stop())
		}
		got := new(picture)
		_, err := profile.Start(state.Heap(), profile.Options{Sink: trace.SinkFunc(func(r trace.Record) error {
			if r.Kind() == trace.KindSnapshotEnd {
				snapshots++
			}
			return got.Write(r)
		})})
		return err
	}))))
	must(state.RunString(t.Context(), "app.lua", `
		local function deep(n, ...) return n > 0 and #{deep(n - 1, n, ...)} end
		local makers = {
			function(i) return {[i .. ""] = {}, a = i, i, i} end,
			function(i) local t = {} for j = 1, 9 do t[j], t["k" .. j] = {}, {} end return t end,
			function(i) local co = coroutine.wrap(function(...) deep(8) coroutine.yield() end) co(i) return co end,
			function(i) return assert(load("local a = {} return function() return a, " .. i .. " end"))() end,
		}
		for round = 1, 40 do
			restart()
			pcall(function()
				local list = {("p"):rep(round * 37)}
				for i = 1, math.huge do list = {list, makers[round % #makers + 1](i)} end
			end)
		end`))
	if check(profile.Of(state.Heap()).Stop()); snapshots < 40 {
		t.Errorf("%d snapshots", snapshots)
	}
}

// A sample takes an allocation out of the core, stamps frames, and can move a pause.
func TestWatchingChangesNoCountOfSteps(t *testing.T) {
	for _, script := range []string{
		`local t = {}
		for i = 1, 5000 do t[i] = i * 7919 % 5003 end
		table.sort(t, function(a, b) local k = {a, b} return k[1] < k[2] end)`,
		`local function pass(...) return ... end
		local function run(...)
			for i = 1, 20000 do local n = select("#", pass(...)) local t = {n} local x, y = math.modf(i) end
		end
		run(("x"):rep(200):byte(1, -1))`,
		`local co = coroutine.wrap(function() for i = 1, 100000 do local t = {coroutine.yield({i}, ("x"):find("x"))} end end)
		for i = 1, 100000 do local t = {co(i, {})} end`,
	} {
		var steps []lua.Steps
		for _, options := range []*profile.Options{nil, {Sample: 1000}, {Exact: true}} {
			state := newState(t, lua.Options{})
			if options != nil {
				must(profile.Start(state.Heap(), *options))
			}
			must(state.RunString(t.Context(), "app.lua", script))
			steps = append(steps, state.Steps())
		}
		if len(slices.Compact(slices.Clone(steps))) != 1 {
			t.Errorf("%d steps unwatched, sampled and exact, in\n%s", steps, script)
		}
	}
}
