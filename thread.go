package tenure

import (
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/tenure/tenure/internal/gc"
)

// Thread is one goroutine's access to a heap. It may pass between goroutines while it has no scope.
type Thread struct {
	core gc.Thread
	// held is set for the length of each call, and protects all the other fields. It is what makes
	// sharing a Thread a named mistake instead of a corrupt heap.
	held atomic.Bool
	self *Thread // tells a copy or a zero Thread from the real one

	scopes    []openScope
	lastStamp uint64
	halted    error // why the open scopes cannot be used: ErrParked or ErrClosed
}

// openScope holds the heights of the thread's stacks at the start of a scope.
type openScope struct {
	stamp         uint64 // never used twice on one thread
	roots, frames int
}

// NewThread makes a thread. The name is for diagnostics. It may wait for the other threads to stop.
func (h *Heap) NewThread(name string) (*Thread, error) {
	t := new(Thread)
	t.self = t
	if err := h.core().Attach(&t.core, name); err != nil {
		return nil, err
	}
	return t, nil
}

// Do runs f in a new scope, and returns its error. If the heap is closed, before or meanwhile, it
// returns ErrClosed. May collect.
func (t *Thread) Do(f func(Scope) error) (err error) {
	s, err := t.start()
	if err != nil {
		return err
	}
	defer func() {
		if closed := s.end(); closed {
			if p := recover(); p != nil && p != any(ErrClosed) {
				panic(p)
			}
			if !errors.Is(err, ErrClosed) {
				err = errors.Join(err, ErrClosed)
			}
		}
		err = (*Heap)(t.core.Heap()).orCallbackFault(err)
	}()
	return f(s)
}

// Close ends a thread that has no open scope.
func (t *Thread) Close() error {
	if err := t.holdIdle(); err != nil {
		return err
	}
	defer t.release()
	return t.core.Close()
}

func (t *Thread) start() (Scope, error) {
	if err := t.holdIdle(); err != nil {
		return Scope{}, err
	}
	defer t.release()
	if err := t.core.Unpark(); err != nil {
		return Scope{}, err
	}
	return t.open(), nil
}

// holdIdle takes a thread that has no scope.
func (t *Thread) holdIdle() error {
	if t == nil || t.self != t {
		return mistake(ErrClosed, "a Thread must come from NewThread, and cannot be copied")
	}
	if err := t.core.Heap().RefuseCallback(); err != nil {
		return err
	}
	if !t.held.CompareAndSwap(false, true) {
		return ErrThreadBusy
	}
	if len(t.scopes) > 0 {
		t.release()
		return ErrThreadBusy
	}
	return nil
}

// holdAnyway takes the thread for a clean-up, which cannot be refused.
func (t *Thread) holdAnyway() {
	for !t.held.CompareAndSwap(false, true) {
		runtime.Gosched()
	}
}

func (t *Thread) release() { t.held.Store(false) }

func (t *Thread) open() Scope {
	t.lastStamp++
	t.scopes = append(t.scopes, openScope{t.lastStamp, t.core.RootCount(), len(t.core.Frames())})
	return t.innermost()
}

func (t *Thread) innermost() Scope {
	depth := len(t.scopes) - 1
	return Scope{t, t.scopes[depth].stamp, depth}
}

// after must see the error of each core call that may collect: once one has met a closed heap, its
// memory is gone.
func (t *Thread) after(err error) error {
	if err != nil && errors.Is(err, ErrClosed) {
		t.halted = ErrClosed
	}
	return err
}
