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

const (
	// grace is how long a script has to stop, before the process ends without it. Only one that is
	// blocked in a system call needs that.
	grace = 120 * time.Millisecond
	// wakeTime is how long reads of the terminal fail, so that one which is waiting returns.
	wakeTime = 20 * time.Millisecond
)

var errInterrupted = errors.New("interrupted!") //nolint:staticcheck // the standard interpreter's words

// terminated is a signal that ends the run.
type terminated struct{ signal syscall.Signal }

func (t terminated) Error() string      { return t.signal.String() }
func (t terminated) status() exitStatus { return 128 + exitStatus(t.signal) }

// stopper ends a run on a signal or a timeout. A first Ctrl-C raises an error that the script can
// catch, a second one that it cannot, and a third ends the process.
type stopper struct {
	state *lua.State
	input *os.File
	run   context.Context
	stop  context.CancelCauseFunc

	mu sync.Mutex
	// Calls share a context until Ctrl-C ends it, since the processes of io.popen end with it.
	calls      context.Context
	stopCall   context.CancelCauseFunc
	inCall     bool
	interrupts int // during this call
	finished   bool
	lastWords  []func() // before the process ends without the script
}

func newStopper(state *lua.State, input *os.File, timeout time.Duration) *stopper {
	s := &stopper{state: state, input: input}
	s.run, s.stop = context.WithCancelCause(context.Background())
	if timeout > 0 {
		time.AfterFunc(timeout, func() { s.end(fmt.Errorf("timeout after %v (raise --timeout)", timeout), 1) })
	}
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if sig == os.Interrupt || !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	go s.listen(signals)
	return s
}

func (s *stopper) listen(signals <-chan os.Signal) {
	for sig := range signals {
		if sig == os.Interrupt && s.interrupt() {
			s.wakeReader()
			continue
		}
		reason := terminated{sig.(syscall.Signal)}
		s.end(reason, reason.status())
		signal.Reset() // all that is left is to write the statistics
	}
}

// interrupt reports false if that would not do.
func (s *stopper) interrupt() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.interrupts++; !s.inCall || s.interrupts > 2 {
		return false
	}
	if s.interrupts == 2 {
		s.stopCall(errInterrupted)
	}
	s.state.Interrupt()
	return true
}

func (s *stopper) wakeReader() {
	if s.input.SetReadDeadline(time.Now()) == nil {
		time.Sleep(wakeTime)
		_ = s.input.SetReadDeadline(time.Time{})
	}
}

// end stops the run, and returns only if that finishes in time.
func (s *stopper) end(reason error, status exitStatus) {
	s.stop(reason)
	s.state.Interrupt() // at once, so that a woken read finds it
	s.wakeReader()
	time.Sleep(grace)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return
	}
	complain(reason)
	for _, say := range s.lastWords {
		say()
	}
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

// beginCall gives the context for a call that Ctrl-C can stop, until endCall.
func (s *stopper) beginCall() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls == nil || s.calls.Err() != nil {
		s.calls, s.stopCall = context.WithCancelCause(s.run)
	}
	s.inCall, s.interrupts = true, 0
	return s.calls
}

func (s *stopper) endCall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inCall = false
}
