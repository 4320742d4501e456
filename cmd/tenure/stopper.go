package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/tenure/tenure/lua"
)

// grace is how long a script has to stop, before the process ends without it. Only one that is
// blocked in a system call needs that.
const grace = 150 * time.Millisecond

var errInterrupted = errors.New("interrupted!") //nolint:staticcheck // the standard interpreter's words

// terminated is a signal that ends the run.
type terminated struct{ signal syscall.Signal }

func (t terminated) Error() string      { return t.signal.String() }
func (t terminated) status() exitStatus { return 128 + exitStatus(t.signal) }

// stopper ends a run on a signal or a timeout. A first Ctrl-C raises an error that the script can
// catch, a second one that it cannot, and a third ends the process.
type stopper struct {
	state *lua.State
	input *input
	stop  context.CancelCauseFunc // the whole run

	mu         sync.Mutex
	stopCall   context.CancelCauseFunc // nil between calls
	interrupts int                     // during this call
	finished   bool
	lastWords  []func() // before the process ends without the script
}

func newStopper(state *lua.State, input *input, timeout time.Duration, lastWord func()) (context.Context, *stopper) {
	ctx, stop := context.WithCancelCause(context.Background())
	s := &stopper{state: state, input: input, stop: stop, lastWords: []func(){lastWord}}
	if timeout > 0 {
		time.AfterFunc(timeout, func() { s.end(fmt.Errorf("timeout after %v (raise --timeout)", timeout), 1) })
	}
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	go s.listen(signals)
	return ctx, s
}

func (s *stopper) listen(signals <-chan os.Signal) {
	for sig := range signals {
		if sig != os.Interrupt || !s.interrupt() {
			reason := terminated{sig.(syscall.Signal)}
			s.end(reason, reason.status())
		}
	}
}

// interrupt reports false if that would not do.
func (s *stopper) interrupt() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.interrupts++; {
	case s.stopCall == nil || s.interrupts > 2:
		return false
	case s.interrupts == 1:
		s.state.Interrupt()
	default:
		s.stopCall(errInterrupted)
	}
	s.input.wake()
	return true
}

// end stops the run, and returns only if that finishes in time.
func (s *stopper) end(reason error, status exitStatus) {
	s.stop(reason)
	s.state.Interrupt() // at once, so that a woken read finds it
	s.input.wake()
	time.Sleep(grace)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return
	}
	for _, say := range s.lastWords {
		say()
	}
	complain(reason)
	os.Exit(int(status))
}

// beforeForcedExit adds to what is done if the process ends without the script.
func (s *stopper) beforeForcedExit(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastWords = append(s.lastWords, f)
}

// finish says that no script is running any more.
func (s *stopper) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
}

// interruptible gives the context for one call that Ctrl-C can stop.
func (s *stopper) interruptible(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.setCall(cancel)
	return ctx, func() {
		s.setCall(nil)
		cancel(nil)
	}
}

func (s *stopper) setCall(stop context.CancelCauseFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopCall, s.interrupts = stop, 0
}
