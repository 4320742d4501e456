package gc

import (
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// A thread's buffers start small, so that an idle heap touches few pages, and stop at a size that
// is still in the cache when the thread reaches the end of what it has zeroed. Threads that allocate
// side by side take more at a time, since each buffer costs them the world lock's cache lines.
const (
	firstBuffer  = 2 << 10
	fullBuffer   = 16 << 10
	widestBuffer = 128 << 10
)

// Placement says where a new object goes, unless it is large.
type Placement uint8

// The placements.
const (
	InNursery Placement = iota
	InTenured
	InCode
	// Barriered is InNursery for an object that will be filled with the barrier, and so needs no dirty
	// cards if it starts old.
	Barriered
)

func (p Placement) isYoung() bool { return p == InNursery || p == Barriered }

// Allocate makes a zeroed object. Stores into it need no barrier until t next may collect.
// May collect.
func (t *Thread) Allocate(h header) (ref, error) { return t.AllocateFor(InNursery, h) }

// AllocateFor is Allocate with either of the placements that start in the nursery. May collect.
func (t *Thread) AllocateFor(place Placement, h header) (ref, error) {
	if next := t.Here + h.Size(); next <= t.End {
		obj := ref(t.Here)
		t.Here = next
		*t.Memory.Header(obj) = h
		return obj, nil
	}
	return t.AllocateIn(place, h)
}

// AllocateIn is the slow path of Allocate. May collect.
func (t *Thread) AllocateIn(place Placement, h header) (ref, error) {
	n := h.Size()
	if t.untilStress|t.untilFault != 0 {
		if err := t.stress(n); err != nil {
			return 0, err
		}
	}
	obj := ref(t.Here)
	if place.isYoung() && t.Here+n <= t.bufferEnd {
		t.Here += n
	} else {
		var err error
		if obj, err = t.allocateOutsideBuffer(place, h); err != nil {
			return 0, err
		}
	}
	t.finish(obj, h, n)
	return obj, nil
}

// AllocateWatched makes an object of n bytes that fits t's buffer, and that the fast path turned away
// only so that the observer would see it. It gives 0 for any other. It never collects.
func (t *Thread) AllocateWatched(h header, n size) ref {
	if t.Here+n > t.bufferEnd || t.untilStress|t.untilFault != 0 {
		return 0
	}
	obj := ref(t.Here)
	t.Here += n
	t.finish(obj, h, n)
	return obj
}

// finish gives a new object its header, and shows it to the observer if a sample is due.
func (t *Thread) finish(obj ref, h header, n size) {
	*t.Memory.Header(obj) = h
	if t.Allocated() > t.nextSample {
		t.nextSample = t.heap.observer.Allocated(t, obj, n) + t.Allocated()
	}
	t.setZoneEnd()
}

// setZoneEnd lets the fast path run up to the next allocation that must be watched.
func (t *Thread) setZoneEnd() {
	t.End = t.Here
	if t.untilStress|t.untilFault == 0 {
		t.End += min(t.bufferEnd-t.Here, t.nextSample-t.Allocated())
	}
}

func (t *Thread) allocateOutsideBuffer(place Placement, h header) (ref, error) {
	obj, dirty, err := t.findRoom(place, h)
	// Clearing is most of the cost of a buffer, and no collection can start while t runs.
	clear(t.Memory.Bytes(dirty.Lo, dirty.Hi))
	return obj, err
}

// findRoom places an object, and gives the run that must be cleared.
func (t *Thread) findRoom(place Placement, h header) (obj ref, dirty span, err error) {
	if err := t.lockWorld(); err != nil {
		return 0, span{}, err
	}
	defer t.heap.leave() // the verifier panics, and a test's callback may end its goroutine
	if n := h.Size(); place.isYoung() && t.heap.suitsNursery(n) {
		obj, dirty, err = t.allocateYoung(n)
	}
	if obj == 0 && err == nil {
		obj, err = t.allocateOld(place, h)
	}
	return obj, dirty, err
}

// allocateYoung takes n bytes of the nursery, and gives the run that must be cleared. It gives no
// object and no error where the object should go to tenured instead.
func (t *Thread) allocateYoung(n size) (ref, span, error) {
	// A slice just before a young collection would make one pause of the two.
	if t.heap.spaces.Nursery.Free() > n+t.nextBuffer {
		if err := t.pace(n, 0); err != nil {
			return 0, span{}, err
		}
	}
	run, ok := t.claimNursery(n)
	if !ok && t.heap.mayCollectYoung() {
		if err := t.collectForNursery(n); err != nil {
			return 0, span{}, err
		}
		run, _ = t.claimNursery(n)
	}
	return ref(run.Lo), run, nil
}

// claimNursery gives a big object a run to itself, and starts a new buffer with any other.
func (t *Thread) claimNursery(n size) (span, bool) {
	h := t.heap
	want, alone := t.nextBuffer, n > min(t.nextBuffer, fullBuffer)/2
	if alone {
		want = n
	} else {
		t.retireBuffer()
	}
	run, ok := h.spaces.Nursery.ClaimInLane(t.lane, n, want)
	if !ok {
		return span{}, false
	}
	h.addClaim(claim{run, t})
	h.pacer.wait = less(h.pacer.wait, run.Size())
	t.nextBuffer = min(2*t.nextBuffer, h.largestBuffer())
	if alone {
		t.count(n)
	} else {
		t.Zone = Zone{Start: run.Lo, Here: run.Lo + n, End: run.Lo + n, Size: run.Size()}
		t.bufferEnd, t.claim = run.Hi, len(h.claims)-1
	}
	return run, true
}

func (t *Thread) count(n size) {
	t.retired += n
	t.heap.allocated += n
}

// retireBuffer gives back what is left of t's buffer. The caller holds the world lock.
func (t *Thread) retireBuffer() {
	if t.bufferEnd == 0 {
		return
	}
	t.count(t.Here - t.Start)
	t.heap.claims[t.claim].Hi = t.Here
	t.heap.spaces.Nursery.Unclaim(span{Lo: t.Here, Hi: t.bufferEnd})
	t.Zone, t.bufferEnd = Zone{}, 0
}

// allocateOld makes a zeroed object in the old generation, with its cards dirty, so that it too can be
// filled without a barrier.
func (t *Thread) allocateOld(place Placement, h header) (obj ref, err error) {
	added := h.Size()
	if t.donor != 0 {
		added = less(added, t.Memory.Header(t.donor).Size())
	}
	err = t.growOld(added, func() bool {
		obj = t.takeOld(place, h)
		return obj != 0
	})
	if err != nil {
		return 0, err
	}
	if t.count(h.Size()); place != Barriered {
		t.Cards.DirtyRange(h.Shape().Slots(obj, h))
	}
	return obj, nil
}

// takeOld gives 0 if there is no room. The object is whole before it has a start bit, since another
// thread may be settling its neighbour.
func (t *Thread) takeOld(place Placement, h header) (obj ref) {
	heap, s, n := t.heap, t.heap.spaces, h.Size()
	swept := &s.Tenured
	if place == InCode {
		swept = &s.Code
	}
	donor := t.donor
	if heap.cycle.holdsSlots() {
		donor = 0
	}
	var run span
	var ok bool
	switch isSmall := n <= s.Geometry.LargeThreshold(); {
	case donor != 0 && t.carved.Hi != 0:
		t.Settle(donor, whole)
		run, ok = s.Large.Carve(donor, n, t.carved, size(h.Shape().Fixed), t.Cards), true
	case donor != 0:
		t.Settle(donor, whole)
		run, ok = s.Large.Replace(donor, n)
	case isSmall:
		run, ok = swept.Claim(n, n)
		clear(t.Memory.Bytes(run.Lo, run.Hi))
		// Once its region is full, code goes on in the other space that never moves.
		if ok || place != InCode || swept.Top+n+space.DeckSize < swept.Hi {
			break
		}
		fallthrough
	default:
		if run, ok = s.Large.Allocate(n, true); ok && place == InCode {
			s.Large.From(run.Lo)[0].Fixed = true
		}
	}
	if !ok {
		return 0
	}
	obj, t.donor = ref(run.Lo), donor
	if *t.Memory.Header(obj) = h; donor != 0 && t.adopt != nil {
		t.adopt(obj)
	}
	heap.lockTables()
	defer heap.unlockTables()
	if heap.cycle.place(obj, h, place != Barriered); run.Lo < s.Large.Lo {
		s.Starts.Set(run.Lo)
	}
	return obj
}

// Occupied gives the bytes of all objects, dead ones included until they are collected.
// May collect.
func (t *Thread) Occupied() (stats.Bytes, error) {
	if err := t.lockWorld(); err != nil {
		return 0, err
	}
	defer t.heap.world.Unlock()
	s := t.heap.spaces
	young := s.Nursery.Occupied - (t.bufferEnd - t.Here) + s.Aging[0].Occupied + s.Aging[1].Occupied
	return stats.Bytes(young + s.Tenured.Occupied + s.Code.Occupied + s.Large.Occupied), nil
}
