package raw

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// ErrFinalizersDue is what a call gives in place of a refusal after DeferRefusals(true). The call has done
// nothing. Run the finalizers, and make it again.
var ErrFinalizersDue = gc.ErrFinalizersDue

// DeferRefusals says whether the thread's refusals are put off while finalizers are due, since their objects
// may hold the room. Neither NearLimit nor any count or instrument sees one that is put off. Finalizers can
// bring their objects back to life for ever, so turn it off for the last try.
func (t *Thread) DeferRefusals(on bool) { t.core.DefersRefusals = on }

// WaiveMargin says whether the thread may use all of the limit, with the twentieth that is otherwise kept free and the
// reserve for the error path. It is for rebuilding objects that have fitted the limit before. It lapses after 32
// requests that would have been refused, since each costs a whole-heap collection.
func (t *Thread) WaiveMargin(on bool) { t.core.WaiveMargin(on) }

// Headroom gives the bytes that objects can take before the limit is near, for choosing how much slack to
// give one. The dead count until they are collected. May collect.
func (t *Thread) Headroom() (stats.Bytes, error) {
	n, err := t.core.Headroom()
	return stats.Bytes(n), err
}

// Shorten is the opposite of Extend, with the same rules: it keeps the first n bytes or slots of the tail.
// A large object needs no room for that. May collect.
func (t *Thread) Shorten(obj Ref, n int) (Ref, error) {
	short, err := t.core.Shorten(object.Ref(obj), min(max(n, 0), t.Length(obj)))
	return Ref(short), err
}

// Recast is New for an object whose tail starts with n bytes or slots of the tail of obj, from first on.
// The two tails must both be of bytes or both of slots, and be long enough. The rules are those of Extend:
// a large obj gives up its pages, so a smaller object needs no room. May collect.
func (t *Thread) Recast(obj Ref, b Blueprint, first, n int) (Ref, error) {
	t.Check(Value(obj))
	if b.size != b.header.Size() {
		return 0, t.core.Refuse(b.size)
	}
	first = min(max(first, 0), t.Length(obj))
	made, err := t.core.Recast(object.Ref(obj), b.header, first, min(max(n, 0), t.Length(obj)-first, b.header.Length()))
	return Ref(made), err
}
