package lua

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Steps measures a script's work. An instruction takes one to a few; library functions, the compiler
// and requested collections take them in proportion to bytes. The count is the same in every run of
// one build with the same options, whatever the machine's load.
type Steps int64

type stepsKey struct{}

// WithMaxSteps gives each call that is made with the returned context a budget of n steps, in place
// of Options.MaxSteps. Zero means no budget, and a negative n one that is spent. A call from within a
// Go function also spends the budget of the call around it.
func WithMaxSteps(ctx context.Context, n Steps) context.Context {
	return context.WithValue(ctx, stepsKey{}, n)
}

// Steps gives the steps that the state's finished calls have taken in all.
func (s *State) Steps() Steps { return s.steps }

// callContext is the context of one call under way.
//
// Watching a context costs more than a short call does. So a call starts with the machine primed to
// call onInterrupt after one slice of fuel, and only that asks the context to interrupt it.
type callContext struct {
	ctx     context.Context
	watched bool
	unwatch func() bool
}

// callLimits is how to put the step budget back after a call.
type callLimits struct {
	outer, own int64 // own is 0 if the call runs on the outer budget
}

func (s *State) beginCall(ctx context.Context) (limits callLimits) {
	budget := s.options.MaxSteps
	if n, ok := ctx.Value(stepsKey{}).(Steps); ok {
		budget = n
	}
	if limits.own = max(int64(budget), 1); budget == 0 || budget > vm.Unlimited {
		limits.own = vm.Unlimited
	}
	s.prime()
	s.callsVersion++
	if s.calls = append(s.calls, callContext{ctx: ctx}); len(s.calls) > 1 {
		return s.narrow(limits.own)
	}
	s.vm.SetSteps(limits.own)
	take(&s.interrupted)
	return limits
}

// take clears a request from another goroutine, and reports whether there was one. The load spares a locked instruction.
func take(request *atomic.Bool) bool { return request.Load() && request.Swap(false) }

// narrow gives an inner call a budget of its own, if that is less than what is left.
func (s *State) narrow(own int64) callLimits {
	outer := s.vm.StepsLeft()
	if own >= outer {
		return callLimits{}
	}
	s.vm.SetSteps(own)
	return callLimits{outer, own}
}

func (s *State) prime() {
	if !s.primed {
		s.primed = true
		s.vm.Interrupt()
	}
}

func (s *State) endCall(limits callLimits) {
	last := len(s.calls) - 1
	s.callsVersion++
	if unwatch := s.calls[last].unwatch; unwatch != nil {
		unwatch()
	}
	s.calls[last].ctx, s.calls = nil, s.calls[:last]
	switch spent := limits.own - s.vm.StepsLeft(); {
	case last == 0:
		if s.steps += Steps(spent); s.goErrors != nil {
			s.goErrors = nil
		}
		s.vm.SetSteps(vm.Unlimited)
	case limits.own != 0:
		s.vm.SetSteps(limits.outer - spent)
	}
}

// reliefTimeout bounds the finalizers that make room for a method that takes no context.
const reliefTimeout = 10 * time.Second

// aroundRelief makes finalizers that run outside any call a call of their own.
func aroundRelief(machine *vm.State, run func()) {
	if s := ownerOf(machine); len(s.calls) == 0 {
		ctx, cancel := context.WithTimeout(context.Background(), reliefTimeout)
		defer cancel()
		defer s.endCall(s.beginCall(ctx))
	}
	run()
}

// context gives the context of the innermost call.
func (s *State) context() context.Context {
	if len(s.calls) == 0 {
		return context.Background()
	}
	return s.calls[len(s.calls)-1].ctx
}

// watch says whether a wait for a file or a process should end, for onInterrupt to act or the task to pause.
func (s *State) watch() stream.Stop {
	switch {
	case s.endedContext() != nil:
		return stream.Cancel
	case len(s.calls) > 0 && s.interrupted.Load():
		return stream.Interrupt
	case s.task != nil && s.task.pauseWanted.Load():
		return stream.Pause
	}
	return stream.Proceed
}

// Interrupt raises the error "interrupted!" in the script that is running, as Ctrl-C does in the
// standard interpreter. The script can catch it: to be sure of stopping one, end its context.
// It ends a wait for a file too, but not one for a process. Any goroutine may call it.
func (s *State) Interrupt() {
	s.interrupted.Store(true)
	s.vm.Interrupt()
}

func onInterrupt(machine *vm.State) {
	s := ownerOf(machine)
	if machine.Tasks().IsSliceOver() {
		s.checkContexts()
	} else {
		s.watchContexts()
	}
	if s.task != nil && s.task.pauseWanted.Load() {
		machine.Tasks().Halt()
	}
	if len(s.calls) > 0 && take(&s.interrupted) {
		machine.Throw(machine.Strings().New("interrupted!"))
	}
}

func (s *State) watchContexts() {
	s.primed = false
	s.callsVersion++
	s.checkContexts()
	for i := range s.calls {
		if c := &s.calls[i]; !c.watched {
			if c.watched = true; c.ctx.Done() != nil {
				c.unwatch = context.AfterFunc(c.ctx, s.vm.Interrupt)
			}
		}
	}
}

func isEnding(machine *vm.State) bool { return ownerOf(machine).endedContext() != nil }

// checkContexts aborts if the context of any call under way has ended.
func (s *State) checkContexts() {
	if ctx := s.endedContext(); ctx != nil {
		s.abortFor(ctx)
	}
}

func (s *State) canAnyContextEnd() bool {
	return slices.ContainsFunc(s.calls, func(c callContext) bool { return !c.watched || c.unwatch != nil })
}

func (s *State) endedContext() context.Context {
	for i := range s.calls {
		if ctx := s.calls[i].ctx; ctx.Err() != nil {
			return ctx
		}
	}
	return nil
}

func (s *State) abortFor(ctx context.Context) {
	err, top := contextError(ctx), s.vm.Top()
	if s.vm.HasRoom() {
		// Without the memory for a traceback, the call ends all the same.
		if failure := s.vm.TryAsHost(nil, func() { err.Traceback = s.vm.Debug().Traceback(vm.Nil, 0) }); failure != nil && !s.vm.IsHeapClosed() {
			s.vm.SetTop(top)
		}
	}
	for _, c := range s.calls {
		if c.ctx.Err() != nil {
			stdlib.EndProcesses(s.vm, c.ctx)
		}
	}
	s.prime() // the calls around this one must look again
	s.vm.Abort(err)
}

func contextError(ctx context.Context) *ContextError {
	return &ContextError{err: ctx.Err(), cause: context.Cause(ctx)}
}
