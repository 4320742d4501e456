package tenure

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// Handle keeps a value alive beyond any scope, and is good on every thread of its heap. Its copies are
// the same handle. The zero Handle is a released one.
type Handle gc.OwnedHandle

// Keep makes a handle. The profiler shows the name as the root of all that the handle holds.
func (s Scope) Keep(v Value, name string) Handle {
	t := s.hold()
	defer t.release()
	return t.keep(t.unwrap(v), name)
}

func (t *Thread) keep(v object.Value, name string) Handle {
	return Handle(t.core.Own(t.core.NewHandle(v, name)))
}

func (t *Thread) bare(h Handle) gc.Handle {
	handle, ours := t.core.Disown(gc.OwnedHandle(h))
	if !ours {
		panic(ErrForeignHeap)
	}
	return handle
}

// load reads a handle, and panics with ifReleased if it is released.
func (t *Thread) load(h Handle, ifReleased error) object.Value {
	v, ok := t.core.LoadCachedHandle(&t.handles, t.bare(h))
	if !ok {
		panic(ifReleased)
	}
	return v
}

// take is load and release. Of two threads that take one handle, one succeeds.
func (t *Thread) take(h Handle, ifReleased error) object.Value {
	v := t.load(h, ifReleased)
	if !t.core.ReleaseHandle(t.bare(h)) {
		panic(ifReleased)
	}
	return v
}

// Get reads the handle.
func (h Handle) Get(s Scope) Value {
	t := s.hold()
	defer t.release()
	return t.wrap(t.load(h, ErrReleased))
}

// Set makes the handle keep v instead.
func (h Handle) Set(s Scope, v Value) {
	t := s.hold()
	defer t.release()
	if !t.core.StoreHandle(t.bare(h), t.unwrap(v)) {
		panic(ErrReleased)
	}
}

// Release ends the handle.
func (h Handle) Release(s Scope) {
	t := s.hold()
	defer t.release()
	t.take(h, ErrReleased)
}
