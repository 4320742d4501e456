package profile_test

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

var smallHeap = tenure.Config{Limit: 8 * tenure.MiB}

// spend has a script call a function for so many seconds of the process's time.
const spend = "local function spend(seconds, f) local t = os.clock() repeat f() until os.clock() - t > seconds end\n"

func sampled(heap *tenure.Heap, work func()) []trace.TimedStack {
	cpu := profile.StartCPU()
	check(cpu.Add("", heap))
	work()
	return must(cpu.Stop()).Stacks
}

// timeIn adds up the stacks whose description, innermost first, has text.
func timeIn(stacks []trace.TimedStack, text string) (sum time.Duration) {
	for _, s := range stacks {
		description := "^"
		for _, f := range s.Frames {
			description += strings.TrimSpace(f.Name+" "+f.Location()) + " < "
		}
		if strings.Contains(description, text) {
			sum += s.Time
		}
	}
	return sum
}

func expectMostIn(t *testing.T, stacks []trace.TimedStack, text string) {
	t.Helper()
	if timeIn(stacks, text) <= timeIn(stacks, "")/2 {
		t.Errorf("most of the time is not in %q: %v", text, stacks)
	}
}

func spin(d time.Duration) {
	for began := time.Now(); time.Since(began) < d; {
	}
}

func spinAndFail(lua.Call) error { spin(time.Millisecond); return errors.New("failed") }
func spinAndYield(c lua.Call) error {
	spin(time.Millisecond)
	return c.Yield()
}

func TestTimeGoesToTheFrameThatTookIt(t *testing.T) {
	for want, body := range map[string]string{
		"^[collection: ": "collectgarbage()",
		"] < collectgarbage < f app.lua:2 < spend app.lua:1 ": "collectgarbage()",
		"^table.concat < f app.lua:2":                         "table.concat(list, ' ')",
		"^profile_test.spin < f app.lua:2":                    "spin(1000000)",
		"^f app.lua:3":                                        "local n = #list\nlocal _ = text .. n\nn = n + 1",
		"^profile_test.spinAndFail < pcall < f app.lua:2":     "pcall(fail)",
		"^profile_test.spinAndYield < coroutine.wrap < f ":    "coroutine.wrap(pause)()",
	} {
		state := newState(t, lua.Options{Heap: smallHeap})
		check(errors.Join(state.SetGlobal("fail", spinAndFail), state.SetGlobal("pause", spinAndYield), state.SetGlobal("spin", lua.Wrap(spin))))
		must(state.RunString(t.Context(), "setup", "list, text = {}, ('x'):rep(30000) for i = 1, 20000 do list[i] = 'x' .. i end"))
		stacks := sampled(state.Heap(), func() {
			must(state.RunString(t.Context(), "app.lua", spend+"local function f() for _ = 1, 10 do "+body+" end end spend(0.05, f)"))
		})
		stacks = slices.DeleteFunc(stacks, func(s trace.TimedStack) bool { // of the garbage that the others make
			return body != "collectgarbage()" && len(s.Frames) > 0 && strings.HasPrefix(s.Frames[0].Name, "[collection")
		})
		expectMostIn(t, stacks, want)
	}
}

func TestTheHostsWaysInAreNotFrames(t *testing.T) {
	state := newState(t, lua.Options{Heap: smallHeap})
	main := must(state.LoadString(t.Context(), "app.lua", spend+"spend(0.05, function() end)"))
	stacks := sampled(state.Heap(), func() {
		_, _, taskErr := must(state.StartMain(main)).Run(t.Context(), 0)
		_, _, err := state.Resume(t.Context(), must(state.NewCoroutine(main)))
		check(errors.Join(taskErr, err))
	})
	if expectMostIn(t, stacks, "main chunk"); timeIn(stacks, "vm.")+timeIn(stacks, "< lua.") > 0 {
		t.Errorf("got %v", stacks)
	}
}

func TestWaitingAndIdlenessTakeNoTime(t *testing.T) {
	state := newState(t, lua.Options{Heap: smallHeap})
	check(state.SetGlobal("sleep", func() { time.Sleep(20 * time.Millisecond) }))
	var neighbour sync.WaitGroup
	var isOver atomic.Bool
	if seesGoroutines {
		neighbour.Go(func() {
			for !isOver.Load() {
			}
		})
	}
	stacks := sampled(state.Heap(), func() {
		must(state.RunString(t.Context(), "app.lua", "for _ = 1, 5 do sleep() end"))
		isOver.Store(true)
		spin(30 * time.Millisecond)
		must(state.RunString(t.Context(), "app.lua", spend+"spend(0.1, function() end)"))
	})
	neighbour.Wait()
	if all := timeIn(stacks, ""); timeIn(stacks, "spend") < all*3/4 || all == 0 {
		t.Errorf("got %v", stacks)
	}
}

func TestCPUProfilesStartAndStopOnARunningState(t *testing.T) {
	state := newState(t, lua.Options{Heap: smallHeap})
	// This is fatal to a goroutine that is locked to its thread at one call and not at another.
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(1) {
		}
	})
	defer stop()
	check(state.SetGlobal("pull", func() { next() }))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		_, _ = state.RunString(ctx, "app.lua", "local x = 0 while true do pull()\nfor i = 1, 1e5 // 1 | 0 do x = (x + i) % 7 end end")
	})
	defer running.Wait()
	defer cancel()

	outer := sampled(state.Heap(), func() {
		for found := time.Duration(0); found < 40*time.Millisecond; {
			found += timeIn(sampled(state.Heap(), func() { time.Sleep(10 * time.Millisecond) }), "")
		}
	})
	if expectMostIn(t, outer, "^main chunk app.lua:2"); timeIn(outer, "") < 30*time.Millisecond {
		t.Errorf("the outer profile has only %v", outer)
	}
}

const shortLoop = "local x = 0\nfor i = 1, 20000 do x = (x + i) % 7 end"

func TestAScriptIsNotChargedForItsBusyNeighbours(t *testing.T) {
	if !seesGoroutines {
		t.Skip("this build cannot see that a goroutine waits for a processor")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	state := newState(t, lua.Options{Heap: smallHeap})
	var neighbours sync.WaitGroup
	var isOver atomic.Bool
	for range 11 {
		neighbours.Go(func() {
			for !isOver.Load() {
			}
		})
	}
	const all = 800 * time.Millisecond // of which it has a twelfth
	stacks := sampled(state.Heap(), func() {
		must(state.RunString(t.Context(), "app.lua", spend+"spend(..., function() for _ = 1, 1e5 // 1 | 0 do end end)", lua.Float(all.Seconds())))
	})
	isOver.Store(true)
	if neighbours.Wait(); timeIn(stacks, "") > all*2/3 {
		t.Errorf("it has %v of %v", timeIn(stacks, ""), all)
	}
}

func TestShortCallsAreSeenWithOneProcessor(t *testing.T) {
	time.Sleep(300 * time.Millisecond) // for the ticker of an earlier test to end
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	state := newState(t, lua.Options{Heap: smallHeap})
	eventually(t, "the calls have samples", func() bool {
		return timeIn(sampled(state.Heap(), func() {
			for range 50 {
				must(state.RunString(t.Context(), "app.lua", shortLoop))
				time.Sleep(10 * time.Microsecond)
			}
		}), "app.lua") > 0
	})
	eventually(t, "the processor is given back", func() bool { return runtime.GOMAXPROCS(0) == 1 })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatalf("never true: %s", what)
		}
	}
}

func TestADroppedStateIsFreedAndKeepsItsTime(t *testing.T) {
	eventually(t, "the dropped states have samples", func() bool {
		cpu := profile.StartCPU()
		var heaps []weak.Pointer[tenure.Heap]
		for range 40 {
			state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: tenure.MiB}}))
			check(cpu.Add("dropped", state.Heap()))
			must(state.RunString(t.Context(), "app.lua", shortLoop))
			heaps = append(heaps, weak.Make(state.Heap()))
		}
		eventually(t, "they are freed", func() bool {
			runtime.GC()
			return !slices.ContainsFunc(heaps, func(h weak.Pointer[tenure.Heap]) bool { return h.Value() != nil })
		})
		return slices.ContainsFunc(must(cpu.Stop()).Stacks, func(s trace.TimedStack) bool { return s.Heap == "dropped" })
	})
}

func TestAStoppedCPUTakesNoHeap(t *testing.T) {
	cpu, state := profile.StartCPU(), newState(t, lua.Options{Heap: smallHeap})
	must(cpu.Stop())
	if err := cpu.Add("", state.Heap()); !errors.Is(err, profile.ErrStopped) || cpu.Add("", nil) == nil {
		t.Errorf("got %v", err)
	}
}

func TestSamplesOfTimeGoIntoTheTrace(t *testing.T) {
	state := newState(t, lua.Options{Heap: smallHeap})
	var times trace.Times
	p := must(profile.Start(state.Heap(), profile.Options{Sink: &times}))
	stacks := sampled(state.Heap(), func() {
		must(state.RunString(t.Context(), "app.lua", spend+"spend(0.05, tenure.snapshot)"))
	})
	check(p.Stop())
	if expectMostIn(t, times.Stacks(), "^[heap snapshot] < tenure.snapshot < spend"); timeIn(times.Stacks(), "") != timeIn(stacks, "") {
		t.Errorf("the trace has %v of %v", timeIn(times.Stacks(), ""), timeIn(stacks, ""))
	}
}

func TestARuntimeThatPushesFramesIsTimed(t *testing.T) {
	heap := must(tenure.New(smallHeap))
	defer heap.Close() //nolint:errcheck // the test is over
	stacks := sampled(heap, func() {
		check(heap.Do(func(s tenure.Scope) error { // on a thread that is made later
			s.PushFrame("main", "app.tiny", 1)
			for range 100 {
				s.PushFrame("work", "app.tiny", 7)
				s.SetLine(8)
				spin(time.Millisecond)
				s.SetLine(9)
				s.PopFrame()
			}
			return nil
		}))
	})
	expectMostIn(t, stacks, "^work app.tiny:8 < main app.tiny:1")
}

// oneCall is a runtime with a call stack of its own.
type oneCall struct {
	profile.Runtime
	line int
}

func (r *oneCall) Calls(calls []profile.Call) (fresh, kept int) {
	calls[0] = profile.Call{Line: r.line}
	return 1, 0
}

func (*oneCall) Function(call profile.Call) trace.Function {
	return trace.Function{Name: "only", File: "app", Line: call.Line}
}

func TestARuntimeWithItsOwnStackIsTimedWhereItPolls(t *testing.T) {
	heap := must(tenure.New(smallHeap))
	defer heap.Close() //nolint:errcheck // the test is over
	thread, guest := must(raw.NewThread(heap, "guest")), &oneCall{line: 3}
	stacks := sampled(heap, func() {
		check(thread.Unpark())
		profile.SetRuntime(thread, guest)
		for range 60 {
			spin(time.Millisecond)
			must(thread.Poll())
		}
		guest.line = 4
		thread.Park()
		spin(100 * time.Millisecond)
	})
	expectMostIn(t, stacks, "^only app:3")
}
