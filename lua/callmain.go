package lua

import (
	"context"

	"github.com/tenure/tenure/lua/internal/vm"
)

// CallMain is Call for a program's main function. It calls atEnd as that function ends, by whatever
// means, while its locals are still alive: the moment for profile.Profile.SnapshotAtExit. If the
// function ends in a tail call, it calls atEnd both before and after that. atEnd may use the state's
// heap, but not the state.
func (s *State) CallMain(ctx context.Context, function Value, atEnd func(), args ...Value) (results []Value, err error) {
	if atEnd == nil {
		return s.Call(ctx, function, args...)
	}
	err = s.run(ctx, func() {
		s.push(function)
		below := s.vm.Top() - 1
		s.pushAll(args)
		s.vm.CallMain(len(args), atEnd)
		results = s.popResults(below)
	})
	return results, err
}

// StartMain is Start for a program's main function. As in the standard interpreter, the script finds a
// function that is not Lua's at the level below it.
func (s *State) StartMain(function Value, args ...Value) (t *Task, err error) {
	err = s.do(func() {
		s.vm.Push(s.vm.NewFunction(vm.MainCaller, 0))
		s.push(function)
		s.pushAll(args)
		t = s.addTask(s.vm.Tasks().NewTask(1+len(args)), 0)
	})
	return t, err
}

// OnEnd gives a task that StartMain made, here or before a save, what CallMain takes as atEnd.
func (t *Task) OnEnd(atEnd func()) {
	if t != nil {
		t.atEnd = atEnd
	}
}
