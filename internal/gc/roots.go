package gc

// eachRoot visits every root but the pins. The visitor may change it.
func (h *Heap) eachRoot(visit func(*value)) {
	for i := range h.kit.specials {
		visit(&h.kit.specials[i])
	}
	h.eachRootButSpecials(visit)
}

func (h *Heap) eachRootButSpecials(visit func(*value)) {
	h.eachContextRoot(visit)
	for _, t := range h.world.threads {
		for i := range t.roots {
			visit(&t.roots[i])
		}
	}
	for i := range h.handles.slots.len {
		visit(&h.handles.slots.at(i).value)
	}
	for f, i := &h.kit.finalizers, h.kit.finalizers.head; i < f.queue.Len; i++ {
		visit(f.queued(h, i))
	}
}

// eachFixedRoot visits the roots that are too few to be split into young and old.
func (h *Heap) eachFixedRoot(visit func(*value)) {
	for i := range h.kit.specials {
		visit(&h.kit.specials[i])
	}
	h.eachContextRoot(visit)
}

func (h *Heap) eachContextRoot(visit func(*value)) {
	for _, t := range h.world.threads {
		visit((*value)(&t.Context))
		visit((*value)(&t.Spare))
	}
}

// copyRoots keeps alive what the roots that may be young refer to.
func (c *copier) copyRoots() {
	h := c.heap
	for i, v := range &h.kit.specials {
		if c.condemned.Contains(addr(v)) {
			h.kit.specials[i] = c.survivor(v)
		}
	}
	h.eachContextRoot(func(root *value) { *root = c.survivor(*root) })
	h.kit.finalizers.copyYoung(c)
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
		t.changedRoots, t.cleanRoots = t.cleanRoots, clean
	}
	h.handles.copyYoung(c)
}
