package profile

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/trace"
)

// CPU samples where the threads of some heaps spend processor time. It keeps none of them alive.
// A heap may be in several at once, and while it also has a Profile with a trace, the samples
// go there too. Any goroutine may use a CPU.
type CPU struct {
	// mu protects the rest. Whoever holds it never waits for a heap.
	mu       sync.Mutex
	samplers map[weak.Pointer[sampler]]addedHeap
	times    trace.Times
	began    time.Time
	ended    time.Time // zero until Stop
}

// addedHeap is what a CPU needs of a heap that is dropped.
type addedHeap struct {
	name     string
	promised *promised
	onDrop   runtime.Cleanup
}

// CPUTime is what a CPU has found.
type CPUTime struct {
	Start    time.Time
	Duration time.Duration // by the clock
	Stacks   []trace.TimedStack
}

// StartCPU begins a profile of processor time. Add gives it heaps.
func StartCPU() *CPU {
	return &CPU{samplers: map[weak.Pointer[sampler]]addedHeap{}, began: time.Now()}
}

// Add samples a heap, which may be in use, from now on. Its stacks get the name, which may be empty.
// Adding a heap again does nothing.
func (c *CPU) Add(name string, heap *tenure.Heap) error {
	if heap == nil {
		return errors.New("profile: the heap is nil")
	}
	return (*gc.Heap)(heap).Inspect(func(world gc.Stopped) error {
		s := samplerOf(world)
		if s == nil {
			s = newSampler((*gc.Heap)(heap), world)
		} else {
			s.settleAll()
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if !c.ended.IsZero() {
			return ErrStopped
		}
		key, l := weak.Make(s), listener{c, clip(name, maxLabel)}
		if _, isAdded := c.samplers[key]; !isAdded {
			c.samplers[key] = addedHeap{l.name, s.promised, runtime.AddCleanup(s, c.dropped, key)}
			s.join(l)
		}
		return nil
	})
}

// Stop ends the profile, and gives all that it has found, in closed heaps too. The error is that of a heap
// whose threads did not stop: it is still sampled, until a later Stop succeeds or it closes.
func (c *CPU) Stop() (found CPUTime, err error) {
	c.mu.Lock()
	if c.ended.IsZero() {
		c.ended = time.Now()
	}
	samplers := slices.Collect(maps.Keys(c.samplers))
	c.mu.Unlock()
	for _, key := range samplers {
		s := key.Value()
		if s == nil {
			c.dropped(key) // its cleanup may be yet to run
			continue
		}
		if failure := s.heap.Inspect(func(gc.Stopped) error { s.leave(c); return nil }); !errors.Is(failure, tenure.ErrClosed) {
			err = errors.Join(err, failure)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return CPUTime{c.began, c.ended.Sub(c.began), c.times.Stacks()}, err
}

func (c *CPU) add(stack trace.TimedStack) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.times.Add(stack)
}

func (c *CPU) dropped(key weak.Pointer[sampler]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if heap, isAdded := c.samplers[key]; isAdded {
		heap.promised.payTo(&c.times, heap.name)
		delete(c.samplers, key)
	}
}

func (c *CPU) forget(s *sampler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := weak.Make(s)
	c.samplers[key].onDrop.Stop()
	delete(c.samplers, key)
}
