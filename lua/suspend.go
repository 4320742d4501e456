package lua

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenure/tenure/lua/internal/vm"
)

// The first slot of a Go function that has suspended says what the others hold.
const (
	awaitsAnswer = vm.True  // the request
	hasAnswer    = vm.Nil   // the results
	hasFailure   = vm.False // the error, and whether that is a message without its position yet
)

// Suspend is Return that stops the running Task instead, past any coroutines of the script's own. Task.Run gives
// the values to the host, and what the host gives to Task.Answer becomes the function's results.
//
// It raises an error in a call that is no Task, and in Lua code that a library or a Go function has called back.
func (c Call) Suspend(request ...Value) error {
	c.open().setResults(request, suspendsTask)
	return nil
}

func (s *State) suspend(request []Value) vm.Results {
	s.vm.Push(awaitsAnswer)
	s.pushAll(request)
	return s.vm.Tasks().Suspend()
}

func (s *State) haltedStatus(innermost vm.Value) TaskStatus {
	if slots := s.vm.Tasks().SuspendedSlots(innermost); len(slots) > 0 && slots[0] == awaitsAnswer {
		return TaskSuspended
	}
	return TaskPaused
}

// Request gives again the values that a suspended task is waiting with.
func (t *Task) Request() (request []Value, err error) {
	err = t.whileSuspended(func(*State) { request = t.request() })
	return request, err
}

func (t *Task) request() []Value {
	bare := t.state.vm.Tasks().SuspendedSlots(t.innermost())[1:]
	request := make([]Value, len(bare))
	t.state.wrapAll(request, bare)
	return request
}

// Answer gives a suspended task the results of its Go function, and leaves it paused. After an error the task
// is still suspended.
func (t *Task) Answer(results ...Value) error {
	return t.whileSuspended(func(s *State) {
		s.vm.Push(hasAnswer)
		s.pushAll(results)
		t.settle(1+len(results), nil)
	})
}

// Fail is Answer with an error, which the Go function raises as if it had returned it.
func (t *Task) Fail(err error) error {
	if err == nil {
		return t.Answer()
	}
	err = usable(err)
	return t.whileSuspended(func(s *State) {
		v, isValue := s.valueRaisedBy(err)
		if !isValue {
			v = String(fmt.Sprint(err))
		}
		s.vm.Push(hasFailure)
		s.push(v)
		s.vm.Push(vm.Bool(!isValue))
		t.settle(3, err)
	})
}

func (t *Task) whileSuspended(body func(*State)) error {
	if t == nil {
		return ErrTaskStatus
	}
	return t.state.do(func() {
		t.checkSuspended()
		body(t.state)
	})
}

func (t *Task) checkSuspended() {
	if t.status != TaskSuspended {
		t.state.vm.Abort(fmt.Errorf("%w: it is %v", ErrTaskStatus, t.status))
	}
}

// settle makes the top n values the slots of the function that has suspended. May collect.
func (t *Task) settle(n int, failure error) {
	t.state.vm.Tasks().ReplaceSuspendedSlots(t.innermost(), n)
	t.status, t.failure = TaskPaused, failure
}

// raiseFailure raises what Fail has left in the slots. A restored task has only those.
func (s *State) raiseFailure() {
	var err error
	if s.task != nil {
		err, s.task.failure = s.task.failure, nil
	}
	v := s.vm.Get(2)
	if s.vm.Get(3) == vm.True && s.vm.IsString(v) {
		s.raise(cmp.Or(err, errors.New(clip(s.vm.Text(v)))))
	}
	s.noteCauseOf(err)
	s.vm.Throw(v)
}
