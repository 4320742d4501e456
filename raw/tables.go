package raw

import (
	"unsafe"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Identity names an object for its life. It is assigned on first request, survives moves, is never
// zero, is never used again in its heap, and says nothing of any address.
type Identity uint64

// Identity gives an object's identity. May collect.
func (t *Thread) Identity(obj Ref) (Identity, error) {
	t.Check(Value(obj))
	id, err := t.core.Identity(object.Ref(obj))
	return Identity(id), err
}

// KeyIdentity is Identity for a Keyed type. It never collects.
func (t *Thread) KeyIdentity(obj Ref) Identity {
	t.Check(Value(obj))
	return Identity(t.core.KeyIdentity(object.Ref(obj)))
}

// KnownIdentity gives an object's identity if it has been assigned one, and otherwise 0. It never collects.
func (t *Thread) KnownIdentity(obj Ref) Identity {
	t.Check(Value(obj))
	return Identity(t.core.KnownIdentity(object.Ref(obj)))
}

// SkipIdentities leaves out the identities up to last, which is below 1<<63, and gives the greatest that has
// been assigned or left out. The next is one more, so a runtime can give rebuilt objects those that they had.
func (t *Thread) SkipIdentities(last Identity) Identity {
	return Identity(t.core.SkipIdentities(gc.Identity(last)))
}

// Hash is a hash of bytes, seeded for each process.
type Hash uint64

// HashOf hashes text.
func HashOf(text []byte) Hash { return Hash(gc.Hash(text)) }

// FindInterned gives the interned object of the blueprint's type whose tail is text, or 0.
func (t *Thread) FindInterned(b Blueprint, text []byte, hash Hash) Ref {
	return Ref(t.core.FindInterned(b.header.Type(), text, uint64(hash)))
}

// Intern adds obj, whose bytes FindInterned has just missed and which must not change again, to a
// table that keeps nothing alive. Use the result in place of obj. May collect.
func (t *Thread) Intern(obj Ref, hash Hash) (Ref, error) {
	t.Check(Value(obj))
	interned, err := t.core.Intern(object.Ref(obj), uint64(hash))
	return Ref(interned), err
}

// TryIntern is the fast path of Intern. It never collects, and reports false when Intern is needed.
func (t *Thread) TryIntern(obj Ref, hash Hash) bool {
	return t.core.TryIntern(object.Ref(obj), uint64(hash))
}

// AddFinalizer arranges for obj to be queued, once, when it becomes unreachable. One collection
// queues its objects in the reverse of the order of these calls. It gives obj's reference
// afterwards. May collect.
func (t *Thread) AddFinalizer(obj Ref) (Ref, error) {
	t.Check(Value(obj))
	kept, err := t.core.AddFinalizer(object.Ref(obj))
	return Ref(kept), err
}

// TryAddFinalizer is the fast path of AddFinalizer. It never collects, and reports false when that is needed.
func (t *Thread) TryAddFinalizer(obj Ref) bool {
	t.Check(Value(obj))
	return t.core.TryAddFinalizer(object.Ref(obj))
}

// FinalizersDue reports whether the queue was non-empty when this thread last could know.
func (t *Thread) FinalizersDue() bool { return t.core.FinalizersDue }

// NextFinalizable takes an object off the queue, or gives 0. The object is alive again, and so is
// all that it refers to: the runtime runs its finalizer.
func (t *Thread) NextFinalizable() Ref { return Ref(t.core.NextFinalizable()) }

// Finalizable gives the objects that are on the queue, the next first, and the others that have a finalizer,
// in the order of AddFinalizer. It never collects.
func (t *Thread) Finalizable() (queued, waiting []Value) {
	due, registered := t.core.Finalizable()
	return valuesOf(due), valuesOf(registered)
}

func valuesOf(values []object.Value) []Value {
	return unsafe.Slice((*Value)(unsafe.SliceData(values)), len(values))
}

// QueueAllFinalizers queues every object that has a finalizer, as a runtime does before it closes.
func (t *Thread) QueueAllFinalizers() { t.core.QueueAllFinalizers() }

// SetYoungFinalization says whether young collections queue finalizers, as they do at first, or only
// full ones. May collect.
func (t *Thread) SetYoungFinalization(on bool) error { return t.core.SetYoungFinalization(on) }

// AttachHost makes obj, a new object, a host object: its first raw word becomes the index of v in a
// table on the Go side. v is released, and charge is taken off the limit, when obj dies. It gives
// obj's reference afterwards. May collect.
func (t *Thread) AttachHost(obj Ref, v any, charge stats.Bytes) (Ref, error) {
	t.Check(Value(obj))
	kept, err := t.core.AttachHost(object.Ref(obj), v, object.Size(max(charge, 0)))
	return Ref(kept), err
}

// Host gives the Go value of a host object, or nil if it has none.
func (t *Thread) Host(obj Ref) any {
	t.Check(Value(obj))
	return t.core.Host(object.Ref(obj))
}
