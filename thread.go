package tenure

import (
	"errors"
	"runtime"
	"weak"

	"github.com/tenure/tenure/internal/gc"
)

// Thread is one goroutine's access to a heap. It may pass between goroutines while it has no scope.
// One that becomes unreachable is closed when Go's collector finds it. See also Heap.Do.
type Thread struct {
	// Set once. The heap refers to core but not to the Thread, which can therefore be found dropped.
	core     *gc.Thread
	self     *Thread // tells a copy or a zero Thread from the real one
	borrowed bool    // it serves Heap.Do, and is held by core's lock
	cleanup  runtime.Cleanup

	held callLock // protects the rest: see hold.go

	scopes    []openScope
	lastStamp uint64
	halted    error // why the open scopes cannot be used: ErrParked or ErrClosed
	handles   gc.HandleCache
	touched   uint64 // takes a load whose only purpose is to fetch its cache line

	_ [64]byte // keeps two threads off one cache line
}

// openScope holds the heights of the thread's stacks at the start of a scope.
type openScope struct {
	stamp         uint64 // never used twice on one thread
	roots, frames int
}

// firstScopes is enough to fill whole cache lines, so that two threads' scopes do not share one.
const firstScopes = 8

// NewThread makes a thread. The name is for diagnostics. It may wait for the other threads to stop.
func (h *Heap) NewThread(name string) (*Thread, error) {
	t, err := h.attach(name, false)
	if err == nil {
		t.cleanup = runtime.AddCleanup(t, closeDropped, weak.Make(t.core))
	}
	return t, err
}

func (h *Heap) attach(name string, borrowed bool) (*Thread, error) {
	t := &Thread{core: new(gc.Thread), borrowed: borrowed, scopes: make([]openScope, 0, firstScopes)}
	t.self = t
	if err := h.core().Attach(t.core, name); err != nil {
		return nil, err
	}
	return t, nil
}

// closeDropped has a weak pointer so that a heap which refers to its own Thread can be dropped too.
func closeDropped(core weak.Pointer[gc.Thread]) {
	if t := core.Value(); t != nil {
		// Closing waits for any collection, and other cleanups must not. It fails only if it is done already.
		go func() { _ = t.Close() }()
	}
}

// Do runs f in a new scope, and returns its error. If the heap is closed, before or meanwhile, it
// returns ErrClosed. May collect.
func (t *Thread) Do(f func(Scope) error) error {
	s, err := t.start()
	if err != nil {
		return err
	}
	return t.run(s, f)
}

// run calls f with the thread's outermost scope, and ends that.
func (t *Thread) run(s Scope, f func(Scope) error) (err error) {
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
	t.cleanup.Stop()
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
	if err := t.tryHold(); err != nil {
		return err
	}
	if len(t.scopes) > 0 {
		t.release()
		return ErrThreadBusy
	}
	return nil
}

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
