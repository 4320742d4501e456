package lua

import (
	"context"

	"github.com/tenure/tenure/lua/internal/vm"
)

// ResumeState says how a coroutine has stopped.
type ResumeState int

// The ways.
const (
	ResumeOK ResumeState = iota
	ResumeYield
	ResumeError
)

// NewThread makes a coroutine. If the state has a context, the coroutine has a child of it, which the
// function cancels. Otherwise that is nil.
func (ls *LState) NewThread() (co *LState, cancel context.CancelFunc) {
	if co = ls.newThread(); ls.ctx != nil {
		co.ctx, cancel = context.WithCancel(ls.ctx)
	}
	return co, cancel
}

func (ls *LState) newThread() *LState {
	return &LState{G: ls.G, Env: ls.Env, Panic: defaultPanic, Options: ls.Options, m: ls.m}
}

// threadValue gives a coroutine its object when it first needs one. May collect.
func (m *machine) threadValue(co *LState) vm.Value {
	if co == nil {
		return vm.Nil
	} else if co.m == m && co.link.owner.Load() == nil {
		m.shedIfDue()
		m.register(&co.link, co, m.vm.Coroutines().NewCoroutine(vm.Nil))
		m.keepContext(co) // now, so that the first shed can have it
	}
	return m.linked(&co.link, LTThread)
}

// Status gives what coroutine.status does.
func (ls *LState) Status(th *LState) string {
	m := th.link.enterOwner()
	if m == nil {
		if th.Dead || th.IsClosed() {
			return vm.Dead.String()
		}
		return vm.Suspended.String()
	}
	defer m.leave()
	status := m.vm.Coroutines().StatusOf(m.object(&th.link))
	th.Dead = status == vm.Dead
	return status.String()
}

// Resume runs a coroutine until it yields or ends, and gives the values of that, or one LNil for none. fn is
// its function, if it has not begun.
func (ls *LState) Resume(th *LState, fn *LFunction, args ...LValue) (ResumeState, error, []LValue) { //nolint:staticcheck // the order is gopher-lua's
	m, first := ls.m, len(ls.stack)
	defer ls.truncate(first)
	var refused *ApiError
	err := ls.run(nil, func() {
		s, top := m.vm, m.vm.Top()
		switch s.Coroutines().StatusOf(m.threadValue(th)) {
		case vm.Suspended:
		case vm.Dead:
			refused = runError("can not resume a dead thread")
			return
		default:
			refused = runError("can not resume a running thread")
			return
		}
		body := m.value(fn)
		s.Proxies().SetBody(m.object(&th.link), body)
		s.Push(held(s, m.template.resume))
		s.Push(m.object(&th.link))
		m.pushAll(args)
		if th.isOfLua {
			th.ctx = ls.ctx
		}
		th.Parent, m.caller, m.callerLevel = ls, th, m.callerLevel+1
		defer func() { th.Parent = nil }()
		if th.ctx != nil {
			s.Interrupt()
		}
		m.callPushed(1 + len(args))
		ls.takeResults(top)
		th.Dead = s.Coroutines().StatusOf(m.object(&th.link)) == vm.Dead
	})
	switch {
	case err != nil:
		return ResumeError, err, nil
	case refused != nil:
		return ResumeError, refused, nil
	case ls.stack[first] == LFalse:
		return ResumeError, &ApiError{Type: ApiErrorRun, Object: ls.stack[first+1]}, nil
	}
	values := make([]LValue, max(len(ls.stack)-first-1, 1))
	values[0] = LNil
	copy(values, ls.stack[first+1:])
	if th.Dead {
		return ResumeOK, nil, values
	}
	return ResumeYield, nil, values
}

// Yield suspends the coroutine with some values. A Go function must return what it does.
func (ls *LState) Yield(values ...LValue) int {
	ls.truncate(ls.base)
	ls.stack = append(ls.stack, values...)
	return -1
}
