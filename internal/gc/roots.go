package gc

// eachRoot visits every root but the pins. The visitor may change it.
func (h *Heap) eachRoot(visit func(*value)) {
	h.eachFixedRoot(visit)
	for _, t := range h.world.threads {
		for i := range t.roots {
			visit(&t.roots[i])
		}
	}
	for i := range h.handles.slots {
		visit(&h.handles.slots[i].value)
	}
}

// eachFixedRoot visits the roots that are too few to be split into young and old.
func (h *Heap) eachFixedRoot(visit func(*value)) {
	for i := range h.specials {
		visit(&h.specials[i])
	}
	for _, t := range h.world.threads {
		visit((*value)(&t.Context))
		visit((*value)(&t.Spare))
	}
	queue := h.finalizers.queued(h)
	for i := range queue {
		visit((*value)(&queue[i]))
	}
}

// copyRoots keeps alive what the roots that may be young refer to.
func (c *copier) copyRoots() {
	h := c.heap
	h.eachFixedRoot(func(root *value) { *root = c.survivor(*root) })
	for _, t := range h.world.threads {
		for _, obj := range [...]ref{t.Context, t.Spare} {
			if obj != 0 {
				c.scanContext(obj)
			}
		}
		clean := len(t.roots)
		for i := len(t.roots) - 1; i >= t.cleanRoots; i-- {
			if t.roots[i] = c.survivor(t.roots[i]); c.young.Contains(addr(t.roots[i])) {
				clean = i
			}
		}
		t.cleanRoots = clean
	}
	h.handles.copyYoung(c)
}

// Fates tells, once a collection has traced, what becomes of each object.
type Fates interface {
	// Fate gives where obj is after the collection, if it survives.
	Fate(obj ref) (ref, bool)
}

// updateTables applies a collection to the tables that refer to objects without keeping them alive.
// The dead still lie where they were, but their headers may be spoilt.
func (h *Heap) updateTables(gen generation, condemned span, fates Fates) {
	h.watch.turnTo(&h.event.SideTables)
	h.strings.update(h, gen, fates)
	h.finalizers.registered.update(h, gen, fates, nil)
	h.hosts.objects.update(h, gen, fates, h.releaseHost)
	h.identities.update(h, gen, fates)
	if h.observer != nil {
		h.observer.Collected(condemned, fates)
	}
}
