package explain

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// heapAfter gives a heap in which fill has run, at line 7 of host.go.
func heapAfter(t *testing.T, isProfiled bool, fill func(tenure.Scope)) *tenure.Heap {
	heap := must(tenure.New(tenure.Config{Limit: 64 * stats.MiB}))
	t.Cleanup(func() { must(0, heap.Close()) })
	if isProfiled {
		must(profile.Start(heap, profile.Options{}))
	}
	must(0, must(heap.NewThread("main")).Do(func(s tenure.Scope) error {
		s.PushFrame("serve", "host.go", 7)
		fill(s)
		return nil
	}))
	return heap
}

func forgetHandles(s tenure.Scope) {
	for range 50_000 {
		s.Keep(must(s.NewString(strings.Repeat("r", 100))), "request")
	}
}

func TestForgottenHandlesAreOneSuspect(t *testing.T) {
	report := must(Heap(t.Context(), heapAfter(t, true, forgetHandles), 64*stats.MiB))
	const want = "(100%) is held by the host's handle 'request' and 49,999 more like it: 50,000 × tenure.String, allocated at host.go:7\n"
	if len(report.Suspects) != 1 || !strings.HasSuffix(report.String(), want) || report.Suspects[0].RetainedBytes != report.Bytes {
		t.Errorf("got %v", report)
	}
}

func TestLargeMapIsOneSuspectWhoseEntriesHaveKeys(t *testing.T) {
	for heavy, want := range map[int]string{0: "the host's handle 'sessions'", 32 << 20: "the host's handle 'sessions' > heavy"} {
		report := must(Heap(t.Context(), heapAfter(t, false, func(s tenure.Scope) {
			m := must(s.NewMap())
			s.Keep(m.Value(), "sessions")
			for n := range int32(30_000) {
				must(0, s.Do(func(s tenure.Scope) error { return m.Set(tenure.Int(n), must(s.NewString("a session"))) }))
			}
			must(0, m.Set(must(s.NewString("heavy")), must(s.NewString(strings.Repeat("h", heavy)))))
		}), 64*stats.MiB))
		if s := report.Suspects; len(s) != 1 || s[0].Path != want {
			t.Errorf("got %v", report)
		}
	}
}

func TestChargesAreHolders(t *testing.T) {
	report := must(Heap(t.Context(), heapAfter(t, false, func(s tenure.Scope) {
		must(s.Charge(3*stats.MiB, "buffers"))
		s.Keep(must(s.NewHost(t, stats.MiB, 0)), "file")
	}), stats.MiB))
	if s := report.Suspects; len(s) != 2 || s[0].Path != "the host's charge 'buffers'" || s[0].RetainedBytes != 3*stats.MiB ||
		s[1].Path != "the host's handle 'file'" || s[1].RetainedBytes < stats.MiB {
		t.Errorf("got %v", report)
	}
}

func TestEveryAllowanceIsKeptAndGivesAnAnswer(t *testing.T) {
	heap := heapAfter(t, true, forgetHandles)
	var snapshotsOwn stats.Bytes // what listing the objects takes, with no graph
	for allowance := stats.Bytes(1); allowance < 16*stats.MiB; allowance = 2*allowance + 100*stats.KiB {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report := must(Heap(t.Context(), heap, allowance))
		runtime.ReadMemStats(&after)
		used := stats.Bytes(after.TotalAlloc - before.TotalAlloc)
		if allowance == 1 {
			snapshotsOwn = used + 64*stats.KiB
		}
		if used > allowance+snapshotsOwn {
			t.Errorf("an allowance of %v took %v", allowance, used)
		}
		if report.Sites[0].Location != "host.go:7" || report.Objects < 50_000 || report.SitesOnly != (len(report.Suspects) == 0) ||
			allowance < stats.MiB && !report.SitesOnly || allowance > 8*stats.MiB && report.SitesOnly {
			t.Errorf("an allowance of %v gave %v", allowance, report)
		}
	}
}

func TestWithoutAProfileTheFallbackIsByType(t *testing.T) {
	if report := must(Heap(t.Context(), heapAfter(t, false, forgetHandles), 1)); !strings.Contains(report.String(), "is in 50,000 × tenure.String\n") {
		t.Errorf("got %v", report)
	}
}

func TestOneRunsAtATimeAndAWaitEndsWithItsContext(t *testing.T) {
	heap := heapAfter(t, false, func(tenure.Scope) {})
	turn <- struct{}{}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := Heap(ctx, heap, stats.MiB)
	if <-turn; !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if _, err := Heap(ctx, heap, stats.MiB); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if _, err := Heap(t.Context(), heap, 0); err == nil {
		t.Error("an allowance of nothing was taken")
	}
	must(Heap(t.Context(), heap, stats.MiB))
}

func TestARefusalShowsWhatItsErrorWillUnwind(t *testing.T) {
	var report *Report
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 2 * stats.MiB}, OnRefusal: func(heap *tenure.Heap, _ *stats.Refusal) {
		report = must(Heap(t.Context(), heap, 16*stats.MiB))
	}}))
	must(profile.Start(state.Heap(), profile.Options{}))
	if _, err := state.RunString(t.Context(), "app.lua", "local all = {}\nwhile true do all[#all + 1] = {} end"); !errors.Is(err, lua.ErrOutOfMemory) {
		t.Fatal(err)
	}
	must(0, state.Close(t.Context()))
	if s := report.Suspects[0]; !strings.HasPrefix(s.Holder, "local 'all'") || s.Location != "app.lua:2" {
		t.Errorf("got %v", s)
	}
}

func TestALateProfileNamesALineOnlyForItsShare(t *testing.T) {
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 16 * stats.MiB}}))
	defer func() { must(0, state.Close(t.Context())) }()
	must(state.RunString(t.Context(), "early.lua", `cache = {} for i = 1, 4800 do cache[i] = ("x"):rep(400) .. i end`))
	must(profile.Start(state.Heap(), profile.Options{Sample: stats.KiB}))
	must(state.RunString(t.Context(), "late.lua", `for i = 4801, 5000 do cache[i] = ("x"):rep(400) .. i end`))
	s := must(Heap(t.Context(), state.Heap(), 16*stats.MiB)).Suspects[0]
	if s.Location != "" || s.LineShare < 0.01 || s.LineShare > 0.08 || !strings.HasSuffix(s.String(), "% of it known to be allocated at late.lua:1") {
		t.Errorf("got %#v", s)
	}
}

func TestAHugeRequestIsTheFirstSuspectUntilTheHeapFills(t *testing.T) {
	var report *Report
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 2 * stats.MiB}, OnRefusal: func(heap *tenure.Heap, _ *stats.Refusal) {
		report = must(Heap(t.Context(), heap, 16*stats.MiB))
	}}))
	defer func() { must(0, state.Close(t.Context())) }()
	const want = "512.0 MiB was requested at app.lua:2 and refused\n"
	for _, source := range []string{
		"local n = 1 << 29\nreturn pcall(string.rep, 'x', n)",
		"kept = ('k'):rep(600000)\npcall(load('local n = 1 << 29\\nreturn (\"x\"):rep(n) .. 1'))",
	} {
		must(state.RunString(t.Context(), "app.lua", source))
		later := must(Heap(t.Context(), state.Heap(), 16*stats.MiB))
		if !strings.HasPrefix(report.String(), want) || !strings.Contains(later.String(), want) || report.Suspects[0].RequestedBytes < 512*stats.MiB {
			t.Errorf("got %v and then %v", report, later)
		}
	}
	must(state.RunString(t.Context(), "app.lua", "pcall(function() local all = {} while true do all = {all} end end)"))
	if strings.Contains(report.String(), "refused") || !strings.HasPrefix(report.Suspects[0].Holder, "local 'all'") {
		t.Errorf("got %v", report)
	}
}
