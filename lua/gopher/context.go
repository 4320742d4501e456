package lua

import (
	"context"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// SetContext makes the state's scripts end with an error once ctx has ended.
func (ls *LState) SetContext(ctx context.Context) {
	if ls.ctx, ls.isOfLua = ctx, false; ls.function != nil {
		ls.m.vm.Interrupt()
	}
}

// Context gives what SetContext set, or nil.
func (ls *LState) Context() context.Context { return ls.ctx }

// RemoveContext takes the context away, and gives it.
func (ls *LState) RemoveContext() (ctx context.Context) {
	ctx, ls.ctx, ls.isOfLua = ls.ctx, nil, false
	return ctx
}

func (m *machine) context() context.Context {
	if m.caller == nil || m.caller.ctx == nil {
		return context.Background()
	}
	return m.caller.ctx
}

// whyEnding gives the reason for which the running script must stop, if there is one.
func (m *machine) whyEnding() error {
	if m.closing.Load() {
		return errClosed
	} else if m.caller == nil || m.caller.ctx == nil {
		return nil
	}
	return m.caller.ctx.Err()
}

// checkEnding aborts: on gopher-lua, a script that catches the error meets it again at its next instruction.
func (m *machine) checkEnding() {
	if cause := m.whyEnding(); cause != nil {
		err := &ApiError{Type: ApiErrorRun, Object: LString(m.vm.Debug().Blame(0) + cause.Error()), Cause: cause}
		if top := m.vm.Top(); m.vm.HasRoom() {
			// Without the memory for a traceback, the script ends all the same.
			if m.vm.TryAsHost(nil, func() { err.StackTrace = m.vm.Debug().Traceback(vm.Nil, 0) }) != nil && !m.vm.IsHeapClosed() {
				m.vm.SetTop(top)
			}
		}
		m.vm.Abort(err)
	}
}

func (m *machine) watch() stream.Stop {
	if m.whyEnding() != nil {
		return stream.Cancel
	}
	return stream.Proceed
}

// watcher has the innermost call's context interrupt the machine. That costs more than a short call does, so a
// call only starts with an interrupt due, which comes after its first slice of fuel.
type watcher struct {
	watched <-chan struct{}
	unwatch func() bool
}

func (w *watcher) stopWatching() {
	if w.watched != nil {
		w.unwatch()
		*w = watcher{}
	}
}

func onInterrupt(s *vm.State) {
	m := machineOf(s)
	m.checkEnding()
	if ctx := m.context(); ctx.Done() != nil && ctx.Done() != m.watched {
		m.stopWatching()
		m.watcher = watcher{ctx.Done(), context.AfterFunc(ctx, s.Interrupt)}
	}
}

func isEnding(s *vm.State) bool { return machineOf(s).whyEnding() != nil }
