package vm

import "github.com/tenure/tenure/raw"

// The state cooperates with the heap's cycles, and so keeps the rules of raw.Thread.Cooperate.
//
// Rule settle-before-reading: while the heap is guarded, a weak slot may still refer to a dead object.
// No core runs then, and Go code settles a table's list or hash part, a shape or a cache before it
// takes anything from it. Each pause of the state works the guard off, so it is short.
//
// Rule refill-stores-the-key: an entry without a value does not keep its key alive, so whoever gives it
// a value stores the key again. A core leaves that to step while the heap follows stores.

// settleAt settles the slot at a, which is 0 or in obj, and gives a.
func (s *State) settleAt(obj Value, a addr) addr {
	if s.guarded {
		s.settle(obj, a, 1)
	}
	return a
}

// settleAll settles the slots of obj, which may be nil.
func (s *State) settleAll(obj Value) {
	if s.guarded {
		s.settle(obj, addr(obj), 1<<40)
	}
}

//go:noinline
func (s *State) settle(obj Value, a addr, n int) {
	if a != 0 {
		s.t.Settle(obj.Ref(), raw.Offset(a-addr(obj)), n)
	}
}

// refill comes before a store to the slot that find gave for key in t.
func (s *State) refill(t, key Value, at addr) {
	if s.load(at) == Nil && key.IsRef() && s.Tables().hashPart(t) != Nil {
		s.store(at-word, key)
	}
}

// endForInterrupt follows a whole-heap collection that IsEnding has cut short.
func (s *State) endForInterrupt(err error) {
	if !s.isCutShort { // OnInterrupt may itself find no room
		s.isCutShort = true
		defer func() { s.isCutShort = false }()
		s.OnInterrupt(s)
	}
	s.Abort(err)
}
