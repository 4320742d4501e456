package gc

import (
	"slices"
	"sync"

	"github.com/tenure/tenure/stats"
)

// report is a copy of the heap's counters under a lock of its own, so that reading it waits for no
// collection.
type report struct {
	sync.Mutex
	stats.Heap
	closed bool
}

// publish refreshes the report. The caller holds the world lock.
func (h *Heap) publish() {
	s, r := h.spaces, &h.report
	r.Lock()
	r.Counts = h.counts
	r.Memory = stats.Memory{
		Committed: stats.Bytes(s.Account.Used), PeakCommitted: stats.Bytes(s.Account.Peak),
		Reserved: stats.Bytes(s.Reserved()), Charged: stats.Bytes(h.charged), Limit: stats.Bytes(s.Account.Limit),
		Generations: [3]stats.Bytes{
			stats.Bytes(s.Nursery.Occupied),
			stats.Bytes(s.Aging[0].Occupied + s.Aging[1].Occupied),
			stats.Bytes(s.Tenured.Occupied + s.Code.Occupied),
		},
		LargeObjects: stats.Bytes(s.Large.Occupied), Allocated: stats.Bytes(max(h.allocated, h.seenAllocated)), Promoted: h.promoted,
	}
	r.Unlock()
}

// close keeps the counters, and zeroes the sizes.
func (r *report) close() {
	r.Lock()
	defer r.Unlock()
	r.closed = true
	r.Memory = stats.Memory{PeakCommitted: r.Memory.PeakCommitted, Allocated: r.Memory.Allocated, Promoted: r.Memory.Promoted}
}

// Stats gives the parts that flags ask for. For a closed heap it gives the final counters together
// with ErrClosed. Any goroutine may call it at any time.
func (h *Heap) Stats(flags stats.Flags) (s stats.Heap, err error) {
	r := &h.report
	r.Lock()
	defer r.Unlock()
	if flags&stats.WantCounts != 0 {
		s.Counts = r.Counts
	}
	if flags&stats.WantMemory != 0 {
		s.Memory = r.Memory
	}
	if r.closed {
		err = ErrClosed
	}
	return s, err
}

func (h *Heap) room() stats.Room { return h.spaces.Room(h.active) }

// Room describes the spaces, for a caller that is not a running thread.
func (h *Heap) Room() (room stats.Room, err error) {
	err = h.locked(func() { room = h.room() })
	return room, err
}

// Room describes the spaces. May collect.
func (t *Thread) Room() (stats.Room, error) {
	if err := t.lockWorld(); err != nil {
		return stats.Room{}, err
	}
	defer t.heap.world.Unlock()
	return t.heap.room(), nil
}

// Ceiling gives the highest limit that the heap can have.
func (h *Heap) Ceiling() stats.Bytes { return h.config.Ceiling }

type subscriber struct{ notify func(stats.Event) }

// Subscribe calls notify at the end of each collection, with the threads still stopped, until cancel.
func (h *Heap) Subscribe(notify func(stats.Event)) (cancel func(), err error) {
	s := &subscriber{notify}
	cancel = func() {
		// A closed heap has no subscribers left.
		_ = h.locked(func() {
			h.subscribers = slices.DeleteFunc(h.subscribers, func(other *subscriber) bool { return other == s })
		})
	}
	return cancel, h.locked(func() { h.subscribers = append(h.subscribers, s) })
}

// RefusalWatcher is told of a refusal as an Observer is, with the room at that moment.
type RefusalWatcher func(*Thread, stats.Refusal, stats.Room)

// OnRefusal adds a watcher, for as long as the heap lasts.
func (h *Heap) OnRefusal(watch RefusalWatcher) error {
	return h.locked(func() { h.onRefusal = append(h.onRefusal, watch) })
}

func (h *Heap) announce(e *stats.Event) {
	h.counts.Operations[e.Operation]++
	if e.Operation.Generation() < 2 || e.Stage == stats.StageIdle {
		h.counts.Generations[e.Operation.Generation()]++
	}
	h.promoted[0] += e.Promoted[0]
	h.promoted[1] += e.Promoted[1]
	if len(h.subscribers) > 0 {
		h.publish()
	}
	for _, s := range h.subscribers {
		h.callOut("a subscriber", func() { s.notify(*e) })
	}
}
