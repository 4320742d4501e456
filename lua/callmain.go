package lua

import "context"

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
