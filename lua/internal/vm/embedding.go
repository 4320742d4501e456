package vm

import "github.com/tenure/tenure/stats"

// IsHeapClosed reports whether the state has found its heap closed. It must not be entered again.
func (s *State) IsHeapClosed() bool { return s.heapClosed }

// IsSpent reports whether the step budget has run out.
func (s *State) IsSpent() bool { return s.reserve+s.fuel < 0 }

// RaiseRefusal raises the memory error for a refusal that Go code has met.
func (s *State) RaiseRefusal(r *stats.Refusal) { s.check(r) }

// CloseMainVariables closes the main coroutine's pending variables from wherever the state is
// running, and drops no frame. An Abort must follow. May collect.
func (s *State) CloseMainVariables() {
	s.Push(Nil)
	for failure := s.Top(); ; {
		s.save()
		main := s.t.Context(s.Main().Ref())
		pending := s.t.Retained(main)
		if len(pending) == 0 {
			return
		}
		v := Nil
		if at := int(pending[len(pending)-1].Int()); at < main.Top() {
			v = s.unboxed(s.t.Values(main)[at])
		}
		main.Release(1)
		if s.Try(nil, func() { s.CallWith(s.Metamethod(v, EventClose), v, s.Get(failure)) }) != nil {
			s.Set(failure, s.Pop())
		}
	}
}

// HasRoom reports whether one more value can be pushed, as a Try needs.
func (s *State) HasRoom() bool { return s.top < s.limit }

// DropCharge takes back a charge for Go memory that has become garbage. It raises nothing, so it
// can be deferred. May collect.
func (s *State) DropCharge(n stats.Bytes) { (&meter{s: s, charged: n}).release() }

// Spend is Burn that raises nothing: the next Burn or instruction finds a budget that is spent.
func (s *State) Spend(steps int) { s.fuel -= min(int64(steps), Unlimited) * word }

// NewDictionary makes a table with room for n keys that are data, and not names. May collect.
func (s *State) NewDictionary(n int) Value {
	t := s.allocate(newTable)
	*s.at(t + tableShape) = s.rootShape
	hash := s.newHash(n, &t)
	s.store(t+tableFields, hash)
	*s.at(t + tableShape) = dictionary
	return t
}

// Slots lends the slots of the current native function's frame that are in use.
func (s *State) Slots() []Value { return s.values(s.base, int(s.Top())) }

// FreeSlots lends the NativeSlots that are above the top, if there is room. Extend then takes those
// that have been filled.
func (s *State) FreeSlots() *[NativeSlots]Value {
	if s.top+NativeSlots*word > s.limit {
		return nil
	}
	return (*[NativeSlots]Value)(s.values(s.top, NativeSlots))
}

// Extend raises the top by n slots, or lowers it for a negative n.
func (s *State) Extend(n int) { s.top += slots(n) }
