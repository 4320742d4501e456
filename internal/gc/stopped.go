package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Stopped is an instrument's view of a heap. Its methods may be called only while the threads are
// stopped: within Inspect, a subscriber, or an observer's Collected or Refused.
type Stopped struct{ heap *Heap }

// Inspect runs f with every thread stopped, for a caller that is not a running thread.
func (h *Heap) Inspect(f func(Stopped) error) error {
	return h.exclusively(func() error { return f(Stopped{h}) })
}

// Observer gives the heap's observer, or nil, for a caller that is not a running thread.
func (h *Heap) Observer() (o Observer, err error) {
	err = h.locked(func() { o = h.observer })
	return o, err
}

// Memory gives the heap's memory. It is good until the heap closes.
func (h *Heap) Memory() object.Memory { return h.mem }

// SpaceOf gives the space of an object. Any thread may call it.
func (h *Heap) SpaceOf(obj ref) stats.Space { return h.spaces.SpaceOf(addr(obj)) }

// Observer gives the heap's observer, or nil.
func (s Stopped) Observer() Observer { return s.heap.observer }

// Watch sets the observer, and calls collected after each collection and closed after Close.
// The function that it returns undoes that, while the threads are stopped.
func (s Stopped) Watch(o Observer, collected func(stats.Event), closed func()) (unwatch func()) {
	h, added := s.heap, &subscriber{collected}
	h.setObserver(o)
	h.subscribers = append(h.subscribers, added)
	place := len(h.onClose)
	h.onClose = append(h.onClose, closed)
	return func() {
		h.setObserver(nil)
		h.subscribers = slices.DeleteFunc(h.subscribers, func(other *subscriber) bool { return other == added })
		h.onClose = slices.Delete(h.onClose, place, place+1) // there is one observer, and others only append
	}
}

// Resample asks the observer afresh when each thread's next sample is due.
func (s Stopped) Resample() { s.heap.setObserver(s.heap.observer) }

// Threads lends the list of threads.
func (s Stopped) Threads() []*Thread { return s.heap.world.threads }

// Room describes the spaces.
func (s Stopped) Room() stats.Room { return s.heap.room() }

// NurseryRange gives the addresses of the nursery.
func (s Stopped) NurseryRange() span { return s.heap.spaces.Nursery.Range }

// EachObject visits every object, the uncollected dead included.
func (s Stopped) EachObject(visit func(ref)) { s.heap.eachObject(visit) }

// Pins describes the pin queue of the last collection, and lists its first few objects.
func (s Stopped) Pins(few int) stats.Pins {
	h := s.heap
	pins := stats.Pins{Candidates: h.pinQueue.candidates}
	for i, p := range h.pinQueue.entries {
		if pins.Bytes[p.kind] += stats.Bytes(p.size); i < few {
			pins.Objects = append(pins.Objects, stats.PinnedObject{
				Offset: uint64(p.at), Space: h.spaces.SpaceOf(p.at), Kind: p.kind,
				Type: object.Lookup(p.typeID).Spec().Name, Size: stats.Bytes(p.size),
			})
		}
	}
	return pins
}

// Charges gives all the bytes that are charged, and the part of them that each host object carries.
func (s Stopped) Charges() (total stats.Bytes, byObject map[ref]stats.Bytes) {
	h := s.heap
	byObject = make(map[ref]stats.Bytes, h.hosts.objects.Len)
	for _, w := range h.spaces.Words(&h.hosts.objects.Vector) {
		byObject[entry(w).ref()] = stats.Bytes(h.hosts.slots[entry(w).payload()].charge)
	}
	return stats.Bytes(h.charged), byObject
}

// Name gives the name that t was made with.
func (t *Thread) Name() string { return t.name }
