package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/lua"
)

const (
	// stuckTime is how long a script has to stop, before the process ends without it. Only one that the
	// kernel will not let go of, as on a file server that is down, needs that.
	stuckTime = 10 * time.Second
	// echoTime is how soon after a signal another is taken for the same one. timeout(1) sends two.
	echoTime = time.Second
)

var errInterrupted = errors.New("interrupted!") //nolint:staticcheck // the standard interpreter's words

// errOutputClosed ends a run in silence, as SIGPIPE does other commands.
var errOutputClosed = cli.Terminated{Signal: syscall.SIGPIPE}

// timedOut is the end of the time that --timeout gives.
type timedOut time.Duration

func (t timedOut) Error() string { return fmt.Sprintf("timeout after %v", time.Duration(t)) }

// stopper ends a run on a signal, a timeout or a closed output. A first Ctrl-C raises an error that the
// script can catch, a second one that it cannot, and a third ends the run.
type stopper struct {
	state *lua.State // set by watch
	run   context.Context
	stop  context.CancelCauseFunc
	// signalled ends with the first signal that is not for a script.
	signalled  context.Context
	noteSignal context.CancelFunc

	mu sync.Mutex
	// Calls share a context until Ctrl-C ends it, since the processes of io.popen end with it.
	calls      context.Context
	stopCall   context.CancelCauseFunc
	inCall     bool
	interrupts int // during this call

	// With --save, a signal and the timeout pause the task, and end the run only after graceTime.
	saves    bool
	task     *lua.Task
	pausedBy error
}

func newStopper() *stopper {
	s := &stopper{}
	s.run, s.stop = context.WithCancelCause(context.Background())
	s.signalled, s.noteSignal = context.WithCancel(context.Background())
	return s
}

// watch starts the clock, and takes over the signals.
func (s *stopper) watch(state *lua.State, timeout time.Duration, saves bool) {
	if s.state, s.saves = state, saves; timeout > 0 {
		time.AfterFunc(timeout, func() { s.pauseOrEnd(timedOut(timeout)) })
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt) // as lua does, even in the background
	cli.NotifyUnlessIgnored(signals, syscall.SIGTERM, syscall.SIGHUP)
	cli.SurviveBrokenPipes()
	outfile.DieCleanlyOf(syscall.SIGQUIT, syscall.SIGABRT)
	go s.listen(signals)
}

func (s *stopper) listen(signals <-chan os.Signal) {
	var first time.Time
	for sig := range signals {
		switch reason := (cli.Terminated{Signal: sig.(syscall.Signal)}); {
		case first.IsZero() && sig == os.Interrupt && s.interrupt():
			widenPipes()
		case first.IsZero():
			first = time.Now()
			if s.noteSignal(); sig == os.Interrupt {
				s.end(reason)
			} else {
				s.pauseOrEnd(reason)
			}
		case time.Since(first) > echoTime:
			exitAtOnce(reason.Status())
		}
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

func (s *stopper) pauseOrEnd(reason error) {
	if !s.saves {
		s.end(reason)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pausedBy = cmp.Or(s.pausedBy, reason)
	s.task.Pause()
	widenPipes() // a write that waits for room keeps the task from pausing
	time.AfterFunc(graceTime, func() { s.end(notSaved(reason)) })
}

// pauseReason says why a task has paused.
func (s *stopper) pauseReason() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.pausedBy, lua.ErrStepLimit)
}

func (s *stopper) end(reason error) {
	s.stop(reason)
	s.state.Interrupt() // at once, or the script would fill the room that is made for what it has written
	widenPipes()
}

// onOutputError is told of the failures of standard output and error.
func (s *stopper) onOutputError(err error) {
	if isBrokenPipe(err) {
		s.end(errOutputClosed)
	}
}

// supervise calls script, and ends the process if that is stuck once the run has been stopped.
func (s *stopper) supervise(script func() error) error {
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(s.run, func() {
		select {
		case <-returned:
		case <-time.After(stuckTime):
			status, _ := conclude(context.Cause(s.run))
			exitAtOnce(status)
		}
	})()
	return script()
}

func exitAtOnce(status cli.ExitStatus) {
	outfile.EndDrafting()
	os.Exit(int(status))
}

// untilNextSignal gives the context for work that is wanted even of a run that a signal has stopped.
func (s *stopper) untilNextSignal() context.Context {
	if s.signalled.Err() != nil {
		return context.Background() // the next one ends the process
	}
	return s.signalled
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

// beginTask is beginCall for a call that may have to pause.
func (s *stopper) beginTask(task *lua.Task) context.Context {
	ctx := s.beginCall()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.task = task; s.pausedBy != nil {
		task.Pause()
	}
	return ctx
}

func (s *stopper) endCall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inCall = false
}
