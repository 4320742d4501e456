package gc

import (
	"maps"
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

// LastRefusal lends the error of the latest refusal, in which a runtime sets Where, or gives nil.
func (s Stopped) LastRefusal() *stats.Refusal { return s.heap.lastRefusal }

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

// Memory gives the heap's memory.
func (s Stopped) Memory() object.Memory { return s.heap.mem }

// Specials lends the special objects.
func (s Stopped) Specials() []value { return s.heap.kit.specials[:] }

// EachHandle visits the handles, released ones too, which hold no object.
func (s Stopped) EachHandle(visit func(v value, name string, isCharge bool)) {
	for i := range s.heap.handles.slots.len {
		slot := s.heap.handles.slots.at(i)
		visit(slot.value, slot.name, slot.isCharge)
	}
}

// EachPin visits what is pinned now, in a repeatable order.
func (s Stopped) EachPin(visit func(ref, stats.PinKind)) {
	h := s.heap
	for _, pins := range [...]map[ref]int{h.pins.young, h.pins.old} {
		for _, obj := range slices.Sorted(maps.Keys(pins)) {
			visit(obj, stats.PinExplicit)
		}
	}
	for _, r := range h.pins.ranges {
		for _, w := range r.Words {
			if !value(w).IsRef() {
				continue
			}
			if obj := h.objectAt(addr(w)); obj != 0 {
				visit(obj, r.Kind)
			}
		}
	}
}

// EachQueued visits the objects that wait for their finalizers.
func (s Stopped) EachQueued(visit func(ref)) {
	for f, i := &s.heap.kit.finalizers, s.heap.kit.finalizers.head; i < f.queue.Len; i++ {
		visit(ref(*f.queued(s.heap, i)))
	}
}

// Room describes the spaces.
func (s Stopped) Room() stats.Room { return s.heap.room() }

// NurseryRange gives the addresses of the nursery.
func (s Stopped) NurseryRange() span { return s.heap.spaces.Nursery.Range }

// EachObject visits every object, the uncollected dead included.
func (s Stopped) EachObject(visit func(ref)) { s.heap.eachObject(visit) }

// Count counts what EachObject visits.
func (s Stopped) Count() (objects int64, bytes size) { return s.heap.countObjects() }

// Pins describes the pin queue of the last collection, and lists its first few objects.
func (s Stopped) Pins(few int) stats.Pins { return s.heap.describePins(few) }

// Charges gives all the bytes that are charged, and the part of them that each host object carries.
func (s Stopped) Charges() (total stats.Bytes, byObject map[ref]stats.Bytes) {
	h := s.heap
	byObject = make(map[ref]stats.Bytes, h.hosts.objects.Len)
	h.hosts.each(func(i int, slot *hostSlot) { byObject[h.hosts.objects.at(h, i).ref()] = stats.Bytes(slot.charge) })
	return stats.Bytes(h.charged), byObject
}

// Name gives the name that t was made with.
func (t *Thread) Name() string { return t.name }
