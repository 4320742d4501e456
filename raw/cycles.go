package raw

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// ErrInterrupted is what a call that may collect gives to a thread that cooperates, when it has left a
// whole-heap collection unfinished. The call has done nothing, and can be made again.
var ErrInterrupted = gc.ErrInterrupted

// Cooperate shortens the heap's pauses. Without it, each cycle clears all dead weak slots in one pause,
// young collections within a cycle scan their cards twice, and nothing ends a whole-heap collection early.
// The runtime promises that this thread will:
//
//   - use the precise barrier, as Store and Touch do;
//   - call Settle before it reads or writes a weak tail, while IsGuarded is true;
//   - use the key of a pair whose value is nil only for comparing, and store a key that it holds there
//     again before it gives that pair a value;
//   - change no key of a pair that has a value;
//   - intern an object only under the HashOf its text.
//
// interrupted is asked between the slices of a long whole-heap collection that the thread has caused,
// on any goroutine, and must not use the heap. If it reports true, the call fails with ErrInterrupted.
// May collect.
func (t *Thread) Cooperate(interrupted func() bool) error {
	if interrupted == nil {
		interrupted = func() bool { return false }
	}
	return t.core.Cooperate(interrupted)
}

// IsGuarded reports whether a weak tail may still refer to an object that a cycle has found dead. It turns
// true only when Epoch changes, and only for a heap whose raw threads all cooperate. Poll helps to end it.
func (t *Thread) IsGuarded() bool { return t.core.IsGuarded() }

// Settle clears the dead out of n slots of obj from at, as far as they are in a tail that is weak or of
// pairs. It never collects.
func (t *Thread) Settle(obj Ref, at Offset, n int) {
	t.Check(Value(obj))
	lo := object.Addr(obj) + object.Addr(at)
	t.core.Settle(object.Ref(obj), object.Range{Lo: lo, Hi: lo + object.Size(n)*object.Word})
}
