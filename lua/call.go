package lua

import (
	"cmp"
	"context"

	"github.com/tenure/tenure/lua/internal/vm"
)

// run is do for a body that may run scripts.
func (s *State) run(ctx context.Context, body func()) error {
	if ctx.Err() != nil {
		return contextError(ctx)
	}
	if err := s.enter(); err != nil {
		return err
	}
	returned := false
	defer s.leave(&returned)
	limits := s.beginCall(ctx)
	var err error
	if failure := s.vm.TryAsHost(describeError, body); failure != nil {
		err = s.errorFor(failure)
	}
	if s.env.MustFlush() {
		err = cmp.Or(err, s.flush())
	}
	s.endCall(limits)
	returned = true
	return err
}

// flush passes buffered output to the host's writers. May collect.
func (s *State) flush() error {
	s.vm.Leave()
	err := s.env.Flush()
	if s.vm.IsHeapClosed() || s.vm.Enter() != nil {
		return ErrClosed
	}
	if err != nil {
		if ctx := s.endedContext(); ctx != nil {
			return contextError(ctx)
		}
	}
	return err
}

// Call calls a function, or a value with a __call metamethod, and gives all of its results.
// The function cannot yield: see Resume.
func (s *State) Call(ctx context.Context, function Value, args ...Value) (results []Value, err error) {
	_, err = s.call(ctx, &function, args, &results)
	return results, err
}

// CallOne is Call for the first result only, which is nil if there is none. It allocates nothing in Go.
func (s *State) CallOne(ctx context.Context, function Value, args ...Value) (Value, error) {
	return s.call(ctx, &function, args, nil)
}

// call is run for a call, which in the usual case needs no closure. It gives the first result, or
// else stores them all.
func (s *State) call(ctx context.Context, function *Value, args []Value, all *[]Value) (first Value, err error) {
	if ctx.Err() != nil {
		return Value{}, contextError(ctx)
	}
	if err := s.enter(); err != nil {
		return Value{}, err
	}
	returned := false
	defer s.leave(&returned)
	m, limits, want := s.vm, s.beginCall(ctx), 1
	below := m.Top()
	if all != nil {
		want = vm.All
	}
	var failure *vm.Failure
	if s.pushCallQuickly(function, args) {
		failure = m.CallAsHost(describeError, len(args), want)
	} else {
		failure = m.TryAsHost(describeError, func() {
			s.push(*function)
			s.pushAll(args)
			m.Call(len(args), want)
		})
	}
	switch {
	case failure != nil:
		err = s.errorFor(failure)
	case all != nil:
		*all = s.popResults(below)
	default:
		first = s.wrap(m.Pop())
	}
	if s.env.MustFlush() {
		err = cmp.Or(err, s.flush())
	}
	s.endCall(limits)
	returned = true
	return first, err
}

// callTop calls the value that has just been pushed.
func (s *State) callTop(args []Value) []Value {
	below := s.vm.Top() - 1
	s.pushAll(args)
	s.vm.Call(len(args), vm.All)
	return s.popResults(below)
}

// Index gives object[key], with metamethods.
func (s *State) Index(ctx context.Context, object, key Value) (v Value, err error) {
	err = s.run(ctx, func() {
		s.push(object)
		bareKey := s.open(key)
		v = s.wrap(s.vm.Index(s.vm.Pop(), bareKey))
	})
	return v, err
}

// SetIndex performs object[key] = v, with metamethods.
func (s *State) SetIndex(ctx context.Context, object, key, v Value) error {
	return s.run(ctx, func() {
		s.push(object)
		s.push(key)
		bare := s.open(v)
		bareKey := s.vm.Pop()
		s.vm.SetIndex(s.vm.Pop(), bareKey, bare)
	})
}

// ToString gives what tostring does, with metamethods.
func (s *State) ToString(ctx context.Context, v Value) (text string, err error) {
	err = s.run(ctx, func() { text = string(s.vm.Bytes(s.vm.ToString(s.open(v)))) })
	return text, err
}
