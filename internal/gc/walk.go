package gc

import "github.com/tenure/tenure/internal/object"

// eachObjectIn visits the objects that overlap run, a part of the space that fills filled.
// In the nursery it finds only residents. It leaves out those that a cycle has found dead, whose slots
// may lead to what is swept already.
func (h *Heap) eachObjectIn(filled, run span, visit func(ref)) {
	if !h.cycle.isPastMarking() {
		h.eachStartIn(filled, run, visit)
		return
	}
	h.eachStartIn(filled, run, func(obj ref) {
		if !h.isDead(obj) {
			visit(obj)
		}
	})
}

// eachObjectOn is eachObjectIn for a run of cards in any old space.
func (h *Heap) eachObjectOn(run span, visit func(ref)) {
	for _, filled := range h.oldSpaces() {
		if part := run.Within(filled); part.Size() > 0 {
			h.eachObjectIn(filled, part, visit)
		}
	}
}

// eachResident visits the objects that the last young collection, one of both spaces, had to leave there.
func (h *Heap) eachResident(visit func(ref)) {
	for _, y := range h.spaces.YoungSpaces() {
		h.eachStart(span{Lo: y.Lo, Hi: y.ResidentsEnd}, visit)
	}
}

// oldSpaces gives the part of each old space that can hold objects, in order of address.
func (h *Heap) oldSpaces() [3]span {
	return [...]span{h.spaces.Code.Filled(), h.spaces.Tenured.Filled(), h.spaces.Large.Used()}
}

func (h *Heap) eachStartIn(filled, run span, visit func(ref)) {
	s := h.spaces
	if run.Lo >= s.Large.Lo {
		// A visit may take or free a segment, which shifts the list of runs, so each is sought by its address.
		for a := run.Lo; a < run.Hi; {
			rest := s.Large.From(a)
			if len(rest) == 0 || rest[0].Lo >= run.Hi {
				break
			}
			if a = rest[0].Hi; rest[0].Occupied != 0 {
				visit(ref(rest[0].Lo))
			}
		}
		return
	}
	if first := h.startCovering(filled, run.Lo); first != 0 && addr(first) < run.Lo {
		visit(first)
	}
	h.eachStart(run, visit)
}

// startCovering gives the object with a start bit that holds the byte at a, or 0.
func (h *Heap) startCovering(filled span, a addr) ref {
	if start := h.startBefore(filled, a); start != 0 && a < start+h.mem.Header(ref(start)).Size() {
		return ref(start)
	}
	return 0
}

// startBefore gives the last start bit at or below a, or 0 if that is too far for any object to reach.
func (h *Heap) startBefore(filled span, a addr) addr {
	return h.spaces.Starts.Previous(a, max(less(a, h.spaces.Geometry.LargeThreshold()), filled.Lo))
}

// eachStart visits the objects whose start bits lie in r.
func (h *Heap) eachStart(r span, visit func(ref)) {
	starts := h.spaces.Starts
	for a := starts.Next(r.Lo, r.Hi); a < r.Hi; a = starts.Next(a+object.MinSize, r.Hi) {
		visit(ref(a))
	}
}

// filledSpaces gives the part of each space that can hold objects, in order of address.
func (h *Heap) filledSpaces() [6]span {
	s := h.spaces
	return [...]span{s.Aging[0].Filled(), s.Nursery.Filled(), s.Aging[1].Filled(), s.Code.Filled(), s.Tenured.Filled(), s.Large.Used()}
}

// eachClaimed visits the objects of a run of the nursery.
func (h *Heap) eachClaimed(run span, visit func(ref) bool) {
	for a := run.Lo; a < run.Hi && *h.mem.Header(ref(a)) != 0 && visit(ref(a)); {
		a += h.mem.Header(ref(a)).Size()
	}
}

// eachObject visits every object, those not yet found dead included, while the threads are stopped.
func (h *Heap) eachObject(visit func(ref)) {
	for _, run := range h.claims {
		h.eachClaimed(run.span, func(obj ref) bool { visit(obj); return true })
	}
	for _, filled := range h.filledSpaces() {
		if filled.Size() > 0 {
			h.eachObjectIn(filled, filled, visit)
		}
	}
}

// EachObject visits every object, the uncollected dead included. visit must not collect.
// May collect, before it starts.
func (t *Thread) EachObject(visit func(ref)) error {
	return t.exclusively(func() error { t.heap.eachObject(visit); return nil })
}

// countObjects counts what eachObject visits.
func (h *Heap) countObjects() (objects int64, bytes size) {
	s := h.spaces
	var last, other object.Form // programs often make two kinds of object by turns
	for _, run := range h.claims {
		a := run.Lo
		for ; a < run.Hi; objects++ {
			next := *h.mem.Header(ref(a))
			if next == 0 {
				break
			} else if next == other.Header {
				a += other.Size
				continue
			} else if next != last.Header {
				last, other = next.Form(), last
			}
			a += last.Size
		}
		bytes += a - run.Lo
	}
	// The spaces that hold most of a heap are not walked.
	occupied := map[span]size{s.Aging[0].Filled(): s.Aging[0].Occupied, s.Aging[1].Filled(): s.Aging[1].Occupied, s.Tenured.Filled(): s.Tenured.Occupied}
	for _, filled := range h.filledSpaces() {
		if n, known := occupied[filled]; known && n > 0 && h.cycle.step == idle {
			objects, bytes = objects+int64(s.Starts.Count(filled.Lo, filled.Hi)/word), bytes+n
		} else if filled.Size() > 0 {
			h.eachObjectIn(filled, filled, func(obj ref) { objects, bytes = objects+1, bytes+h.mem.Header(obj).Size() })
		}
	}
	return objects, bytes
}
