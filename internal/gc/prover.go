package gc

import "github.com/tenure/tenure/internal/object"

// prover makes the proof that standing.go uses, from the links that have not changed since the copy was
// taken. It runs after a sweep, and borrows the marks to say what is in the tree.
type prover struct {
	*standing
	heap *Heap
	// What is still to be scanned. Contexts come last, since a link from elsewhere is likelier to last.
	objects, contexts []ref
	grounds           []ground
}

// ground is a word that a link of the tree rests on, and the object that owns the link.
type ground struct {
	owner ref
	word  addr
}

func (p *prover) prove() {
	h := p.heap
	for i, v := range &p.specials {
		if v != h.kit.specials[i] || !v.IsRef() || !p.add(ref(v)) {
			p.specials[i] = object.Nil
		}
	}
	for len(p.objects)+len(p.contexts) > 0 {
		queue := &p.objects
		if len(p.objects) == 0 {
			queue = &p.contexts
		}
		obj := (*queue)[0]
		*queue = (*queue)[1:]
		p.branchFrom(obj)
	}
	open := map[ref]bool{}
	spaces := [...]span{h.spaces.Code.Filled(), h.spaces.Tenured.Filled()}
	for _, filled := range spaces {
		h.eachStart(filled, func(obj ref) {
			if !p.has(obj) {
				return
			}
			if open[obj] = !p.isClosed(obj); open[obj] {
				p.open, p.words = append(p.open, obj), append(p.words, addr(obj))
			} else if r, last := h.extentOf(obj), len(p.closed)-1; last >= 0 && p.closed[last].Hi == r.Lo {
				p.closed[last].Hi = r.Hi
			} else {
				p.closed = append(p.closed, r)
			}
		})
	}
	for _, g := range p.grounds {
		if open[g.owner] {
			p.words = append(p.words, g.word)
		}
	}
	for _, filled := range spaces {
		h.spaces.Marks.Clear(filled)
	}
}

func (p *prover) has(obj ref) bool { return p.covers(addr(obj)) && p.heap.spaces.Marks.Has(addr(obj)) }

func (p *prover) isContext(obj ref) bool {
	return p.heap.mem.Header(obj).Shape().Traits&object.IsContext != 0
}

// add reports whether obj has joined the tree. A stack does not, since marking its context may shrink it.
func (p *prover) add(obj ref) bool {
	mem := p.heap.mem
	if !p.isSameWord(mem, addr(obj)) || p.has(obj) || mem.Header(obj).Type() == object.StackType.Header().Type() {
		return false
	}
	if p.heap.spaces.Marks.Set(addr(obj)); p.isContext(obj) {
		p.contexts = append(p.contexts, obj)
	} else {
		p.objects = append(p.objects, obj)
	}
	return true
}

func (p *prover) branchFrom(obj ref) {
	mem := p.heap.mem
	own, shape := p.heap.extentOf(obj), mem.Header(obj).Shape()
	var values span
	if p.isContext(obj) {
		values = mem.Context(obj).ValueSlots()
	}
	deepest := values.Lo
	mem.EachLink(obj, func(l object.Link) {
		// Whether a link is strong depends on the other half of its pair, or on whose stack it is in.
		other, tail := l.Slot, shape.Tail(obj)
		switch {
		case values.Contains(l.Slot):
			other = addr(obj) + object.ContextSlots
		case !own.Contains(l.Slot):
			return
		case shape.Traits&object.HasPairs != 0 && l.Slot >= tail:
			other = tail + ((l.Slot - tail) ^ word)
		}
		if l.Weak || l.Needs != 0 || !p.isSameWord(mem, l.Slot) || !p.isSameWord(mem, other) || !p.add(l.Target) {
			return
		}
		if p.grounds = append(p.grounds, ground{obj, l.Slot}); other != l.Slot {
			p.grounds = append(p.grounds, ground{obj, other})
		}
		if values.Contains(l.Slot) {
			deepest = l.Slot + word
		}
	})
	if deepest > values.Lo {
		p.depths = append(p.depths, depth{obj, uint32((deepest - values.Lo) / word)})
	}
}

func (p *prover) isClosed(obj ref) bool {
	closed := !p.isContext(obj) && p.isSame(p.heap.mem, p.heap.extentOf(obj))
	p.heap.mem.EachLink(obj, func(l object.Link) { closed = closed && p.has(l.Target) })
	return closed
}
