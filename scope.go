package tenure

import (
	"errors"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Scope is a thread at work in its heap. Each Value that is made or read while it is the innermost
// scope takes a word of Go memory, and keeps its object alive, until it ends. So a long loop gives
// each turn a scope of its own.
type Scope struct {
	thread *Thread
	stamp  uint64
	depth  int
}

// hold takes the running thread of an open scope, until release.
func (s Scope) hold() *Thread {
	t := s.thread
	if t == nil {
		panic(ErrScopeClosed)
	}
	if !t.holdAtOnce() { // tryHold, which is too large to be inlined
		if err := t.holdAfterCollection(); err != nil {
			panic(err)
		}
	}
	if !s.isOpen() || t.halted != nil {
		err := t.halted
		if !s.isOpen() {
			err = ErrScopeClosed
		}
		t.release()
		panic(err)
	}
	return t
}

func (s Scope) isOpen() bool {
	scopes := s.thread.scopes
	return uint(s.depth) < uint(len(scopes)) && scopes[s.depth].stamp == s.stamp
}

// end closes s unless that is done, and reports whether the heap was closed under it.
func (s Scope) end() (heapClosed bool) {
	t := s.thread
	t.holdAnyway()
	defer t.release()
	heapClosed = t.halted != nil && errors.Is(t.halted, ErrClosed)
	if !s.isOpen() {
		return heapClosed
	}
	// A thread is parked here only if the heap is closed, or a second goroutine has parked it.
	// Its roots are then the collector's to read.
	t.resume()
	s.unwind()
	if s.depth == 0 {
		if t.halted = nil; !t.borrowed && !t.core.IsParked() {
			t.core.Park()
		}
	}
	return heapClosed
}

func (s Scope) unwind() {
	t := s.thread
	t.core.TruncateRoots(t.scopes[s.depth].roots)
	t.core.TruncateFrames(t.scopes[s.depth].frames)
	t.scopes = t.scopes[:s.depth]
}

func (s Scope) nest() Scope {
	t := s.hold()
	defer t.release()
	return t.open()
}

// Do runs f in a nested scope, in which the outer scopes' values stay good, and returns its error.
func (s Scope) Do(f func(Scope) error) error {
	inner := s.nest()
	defer inner.end()
	return f(inner)
}

// Eval is Do for a function with a result, which it carries out into the enclosing scope.
func (s Scope) Eval(f func(Scope) (Value, error)) (Value, error) {
	inner, ended := s.nest(), false
	defer func() {
		if !ended {
			inner.end()
		}
	}()
	result, err := f(inner)
	if err != nil {
		return Value{}, err
	}
	t := inner.hold()
	defer t.release()
	v := t.unwrap(result)
	inner.unwind()
	ended = true
	return t.wrap(v), nil
}

// Park runs f, which may block, with the thread parked, and returns its error. The scope's values
// stay alive, but f must not use them. It may call the Heap. May collect.
func (s Scope) Park(f func() error) (err error) {
	t := s.hold()
	t.halted = ErrParked
	t.core.Park()
	t.release()
	defer func() {
		if failure := s.unpark(); failure != nil {
			err = errors.Join(err, failure)
		}
	}()
	return f()
}

func (s Scope) unpark() error {
	t := s.thread
	t.holdAnyway()
	defer t.release()
	if !s.isOpen() {
		return ErrScopeClosed
	}
	t.resume()
	return t.halted
}

// resume ends a Park. It leaves the thread halted only if the heap is closed.
func (t *Thread) resume() {
	if t.core.IsParked() {
		t.halted = t.core.Unpark()
	} else if t.halted != nil && errors.Is(t.halted, ErrParked) { // holding a borrowed thread has unparked it
		t.halted = nil
	}
}

// Poll lets a waiting collection run. It is for long loops that allocate nothing. May collect.
func (s Scope) Poll() error {
	t := s.hold()
	defer t.release()
	_, err := t.core.Poll()
	return t.after(err)
}

// Collect is Heap.Collect for use inside a scope. May collect.
func (s Scope) Collect(generation int) error {
	t := s.hold()
	defer t.release()
	op, err := operationFor(generation)
	if err != nil {
		panic(err)
	}
	return t.after(t.core.Collect(op, true))
}

// New makes an object whose words are zero, whose slots are nil and whose tail is empty. At the
// limit the error is a *stats.Refusal. May collect.
func (s Scope) New(typ *Type) (Value, error) { return s.NewSized(typ, 0) }

// NewSized is New with a tail of length bytes or slots. A pair is two slots. May collect.
func (s Scope) NewSized(typ *Type, length int) (Value, error) {
	h := typ.declared()
	switch shape := h.Shape(); {
	case length > 0 && shape.ItemSize == 0:
		panic(mistake(ErrWrongType, "%s has no tail", typ.Name()))
	case length < 0 || length%2 != 0 && shape.Traits&object.HasPairs != 0:
		panic(mistake(ErrBadIndex, "%s cannot have a tail of length %d", typ.Name(), length))
	}
	t := s.hold()
	defer t.release()
	return t.adopt(t.allocateFor(gc.Barriered, h, length))
}

// allocate makes an object with a tail of any length that is not negative. May collect.
func (t *Thread) allocate(h object.Header, length int) (object.Ref, error) {
	return t.allocateFor(gc.InNursery, h, length)
}

func (t *Thread) allocateFor(place gc.Placement, h object.Header, length int) (object.Ref, error) {
	if length > object.MaxLength {
		return 0, t.after(t.core.Refuse(object.Size(min(stats.Bytes(length), 1<<58)) * object.Size(h.Shape().ItemSize)))
	}
	obj, err := t.core.AllocateFor(place, h.WithLength(length))
	return obj, t.after(err)
}

// adopt puts the result of a call that may fail in the innermost scope.
func (t *Thread) adopt(obj object.Ref, err error) (Value, error) {
	if err != nil {
		return Value{}, t.after(err)
	}
	return t.wrap(object.Value(obj)), nil
}
