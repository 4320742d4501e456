package gc

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// ErrCallback is a host's callback that panicked, or that called the heap which called it.
var ErrCallback = errors.New("tenure: misbehaving callback")

// callbacks keeps the host's code, which runs under the world lock, from leaving it held for ever.
type callbacks struct {
	_ [64]byte // every scope reads these fields, and the ones before them are often written

	number  uint64                // of the heap, from its first callback on; protected by the world lock
	running atomic.Uint64         // the number, while a callback runs
	fault   atomic.Pointer[error] // the first panic that nobody has been told of
	stall   atomic.Pointer[error] // set while a collection waits past the stall time
}

var lastHeapNumber atomic.Uint64

// callOut runs a callback. A panic must not unwind through a collection, so it is kept for later.
func (h *Heap) callOut(name string, callback func()) {
	if h.callbacks.number == 0 {
		h.callbacks.number = lastHeapNumber.Add(1)
	}
	h.callbacks.running.Store(h.callbacks.number)
	defer func() {
		h.callbacks.running.Store(0)
		if p := recover(); p != nil {
			err := fmt.Errorf("%w: %s panicked: %v", ErrCallback, name, p)
			h.callbacks.fault.CompareAndSwap(nil, &err)
		}
	}()
	callMarked(h.callbacks.number, callback)
}

// TakeCallbackFault gives, once, the error for a callback that has panicked.
func (h *Heap) TakeCallbackFault() error {
	if h.callbacks.fault.Load() != nil {
		if err := h.callbacks.fault.Swap(nil); err != nil {
			return *err
		}
	}
	return nil
}

// RefuseCallback fails if its caller is inside one of the heap's callbacks.
func (h *Heap) RefuseCallback() error {
	if number := h.callbacks.running.Load(); number != 0 && stackIsMarked(number) {
		return errCalledBack
	}
	return nil
}

var errCalledBack = fmt.Errorf("%w: it may call nothing on its heap but Stats", ErrCallback)

// lock takes the world lock for a caller that is not a running thread. It gives up where the holder
// may be waiting for that very caller: in a callback, and once the holder has reported a stall.
func (h *Heap) lock() error {
	if h.world.TryLock() {
		return nil
	}
	if err := h.RefuseCallback(); err != nil {
		return err
	}
	locked, abandoned := make(chan struct{}), make(chan struct{})
	go func() {
		h.world.Lock()
		select {
		case locked <- struct{}{}:
		case <-abandoned:
			h.world.Unlock()
		}
	}()
	for ticks := time.Tick(h.config.StallTime); ; {
		select {
		case <-locked:
			return nil
		case <-ticks:
			if err := h.callbacks.stall.Load(); err != nil {
				close(abandoned)
				return *err
			}
		}
	}
}

// reportStall names a thread that a collection goes on waiting for.
func (h *Heap) reportStall(t *Thread, waited time.Duration) {
	err := stallError(t.describe(false), waited)
	h.callbacks.stall.Store(&err)
	h.callOut("Stalled", func() { h.config.Stalled(t.describe(false), waited) })
}
