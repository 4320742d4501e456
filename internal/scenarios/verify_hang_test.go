package scenarios

import (
	"runtime"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func within(t *testing.T, f func()) {
	done := make(chan struct{})
	go func() { defer close(done); defer func() { t.Log(recover()) }(); f() }()
	select {
	case <-done:
	case <-time.After(3 * time.Second):
		t.Fatal("the deferred Close hangs")
	}
}

func TestVerifyFailureDoesNotHangClose(t *testing.T) {
	within(t, func() {
		h := must(tenure.New(tenure.Config{Limit: 8 * tenure.MiB, Verify: true, StallTime: 100 * time.Millisecond}))
		defer func() { _ = h.Close() }()
		th := must(raw.NewThread(h, "main"))
		defer func() { _ = th.Close() }()
		check(th.Unpark())
		old := th.PushRoot(must(th.New(cells)).Value())
		check(th.Collect(stats.OpFull))
		young := must(th.New(cells))
		th.Init(th.Root(old).Ref(), nextAt, young.Value()) // the mistake that Verify is for: no barrier
		for range 1 << 20 {
			must(th.New(cells))
		}
	})
}

func TestGoexitInASubscriberDoesNotHangClose(t *testing.T) {
	within(t, func() {
		h := must(tenure.New(tenure.Config{Limit: 8 * tenure.MiB, StallTime: 100 * time.Millisecond}))
		defer func() { _ = h.Close() }()
		must(h.Subscribe(func(stats.Event) { runtime.Goexit() })) // what t.Fatal does
		_ = must(h.NewThread("main")).Do(func(s tenure.Scope) error { return fill(s, 100) })
	})
}
