package vm

import "iter"

// On gopher-lua a script may add keys to a table that it is going over. So in that dialect a change to a table's
// layout corrects the cursors of the loops over it.

// loopReach is how many slots below the top such a loop may be.
const loopReach = 256

// cursorsOver gives the offsets in the stack of those that have passed a list of some length.
func (s Tables) cursorsOver(t Value, listed int) iter.Seq[addr] {
	return func(yield func(addr) bool) {
		if s.get(t, tableShape) == s.rootShape {
			return
		}
		for loop := s.top - min(s.top-s.stack, slots(loopReach)); loop+slots(4) <= s.top; loop += word {
			if s.load(loop+word) != t || s.intrinsicOf(s.load(loop)) != IntrinsicNext {
				continue
			}
			if cursor := s.load(loop + 3*word); cursor.IsInt() && cursor.Int() > int64(listed) && !yield(loop+3*word-s.stack) {
				return
			}
		}
	}
}

// followList comes after a list that had some length has grown.
func (s Tables) followList(t Value, listed int) {
	for at := range s.cursorsOver(t, listed) {
		s.storeInStack(s.stack+at, SmallInt(int(s.load(s.stack+at).Int())+len(s.list(t))-listed))
	}
}

// heldCursor is a position that outlasts a rebuild, which keeps the order of the keys that it counts.
type heldCursor struct {
	at     addr
	passed int
}

func staysInHash(key, v Value) bool {
	return v != Nil && (!key.IsInt() || uint64(key.Int()-1) >= maxList)
}

// holdCursors is for a dictionary.
func (s Tables) holdCursors(t Value) (held []heldCursor) {
	listed := s.length(s.get(t, tableArray))
	for at := range s.cursorsOver(t, listed) {
		c, entries := heldCursor{at: at}, s.entries(s.hashPart(t))
		for i := 0; i < min(len(entries), 2*(int(s.load(s.stack+at).Int())-listed)); i += 2 {
			c.passed += b2i(staysInHash(entries[i], entries[i+1]))
		}
		held = append(held, c)
	}
	return held
}

func (s Tables) restoreCursors(t Value, held []heldCursor) {
	for _, c := range held {
		entries, i := s.entries(s.hashPart(t)), 0
		for ; c.passed > 0 && i < len(entries); i += 2 {
			c.passed -= b2i(staysInHash(entries[i], entries[i+1]))
		}
		s.storeInStack(s.stack+c.at, SmallInt(len(s.list(t))+i/2))
	}
}
