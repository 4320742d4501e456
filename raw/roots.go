package raw

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// Special numbers one of a heap's special objects: global roots that its threads share.
type Special uint8

// SpecialCount is the number of special objects.
const SpecialCount = gc.SpecialCount

// Special reads a special object.
func (t *Thread) Special(which Special) Value { return Value(t.core.Specials[which]) }

// SetSpecial writes a special object.
func (t *Thread) SetSpecial(which Special, v Value) {
	t.Check(v)
	t.core.Specials[which] = object.Value(v)
}

// Root is a position on a thread's stack of roots, which holds the references that Go code needs
// across a call that may collect.
type Root int

// PushRoot keeps v alive until it is popped or truncated away. It never collects.
func (t *Thread) PushRoot(v Value) Root {
	t.Check(v)
	return Root(t.core.PushRoot(object.Value(v)))
}

// PopRoot drops the last root, and gives it.
func (t *Thread) PopRoot() Value { return Value(t.core.PopRoot()) }

// Root reads a root.
func (t *Thread) Root(r Root) Value { return Value(t.core.Root(int(r))) }

// SetRoot writes a root.
func (t *Thread) SetRoot(r Root, v Value) {
	t.Check(v)
	t.core.SetRoot(int(r), object.Value(v))
}

// NextRoot gives the position that the next PushRoot will take.
func (t *Thread) NextRoot() Root { return Root(t.core.RootCount()) }

// TruncateRoots drops the roots from r up.
func (t *Thread) TruncateRoots(r Root) { t.core.TruncateRoots(int(r)) }

// FitRoots makes room for n more roots, and gives back the Go memory of any room far beyond that.
func (t *Thread) FitRoots(n int) { t.core.FitRoots(max(n, 0)) }

// Handle is a persistent root, good on every thread of its heap and in every copy of an Image.
// The zero Handle is a released one.
type Handle struct{ core gc.Handle }

// NewHandle keeps v alive until ReleaseHandle. The name is for the profiler. It never collects.
func (t *Thread) NewHandle(v Value, name string) Handle {
	t.Check(v)
	return Handle{t.core.NewHandle(object.Value(v), name)}
}

// LoadHandle reads a handle, or reports that it is released.
func (t *Thread) LoadHandle(h Handle) (Value, bool) {
	v, ok := t.core.LoadHandle(h.core)
	return Value(v), ok
}

// StoreHandle writes a handle, or reports that it is released.
func (t *Thread) StoreHandle(h Handle, v Value) bool {
	t.Check(v)
	return t.core.StoreHandle(h.core, object.Value(v))
}

// ReleaseHandle ends a handle, or reports that it is released already.
func (t *Thread) ReleaseHandle(h Handle) bool { return t.core.ReleaseHandle(h.core) }
