package gc

import "github.com/tenure/tenure/internal/object"

// smallCopy is the size up to which an object is copied without a call.
const smallCopy = 240

// greyLink is the old copy of an object that waits to be scanned. For a small, plain object its top
// two bytes say where the slots start and end, which spares the scan two dependent loads.
type greyLink uint64

func (g greyLink) old() addr { return addr(g & (1<<48 - 1)) }

// drainCopies scans the copies, depth first.
func (c *copier) drainCopies() {
	for a, hi := addr(0), addr(0); ; {
		if a, hi = c.copyPlain(a, hi); a < hi {
			c.visit(a, a+word)
			a += word
			continue
		}
		if c.grey == 0 {
			return
		}
		old := c.mem.Pair(c.grey.old())
		obj := ref(header(old[0]) - object.Forwarded)
		c.grey = greyLink(old[1])
		if h := *c.mem.Header(obj); h&object.Weakness != 0 || h.Shape().Traits&object.IsContext != 0 {
			c.scan(obj, whole)
		} else {
			a, hi = h.Shape().Slots(obj, h)
		}
	}
}

// copyPlain is visit and evacuate for small, plain objects and slots that need no card. It calls
// nothing, so its state stays in registers. It goes through the slots from a up to hi and then the
// grey copies, and stops before a slot or a copy that needs more. It gives the slots that are left.
func (c *copier) copyPlain(a, hi addr) (addr, addr) {
	mem, here, grey := c.mem, c.here, c.grey
	for ; ; a += word {
		for a >= hi {
			if grey>>56 == 0 {
				goto stop
			}
			old := mem.Pair(grey.old())
			obj := addr(header(old[0]) - object.Forwarded)
			a, hi, grey = obj+addr(uint8(grey>>48)), obj+addr(grey>>56), greyLink(old[1])
		}
		from := addr(*mem.Slot(a))
		if !c.condemned.Contains(from) {
			if c.young.Contains(from) && !c.home.Contains(a) {
				break
			}
			continue
		}
		h := *mem.Header(ref(from))
		if h&object.Forwarded != 0 {
			to := addr(h - object.Forwarded)
			if to < c.young.Hi && !c.home.Contains(a) {
				break
			}
			*mem.Slot(a) = value(to)
			continue
		}
		if h != c.last.Header {
			shape := h.Shape()
			if h&(object.Kept|object.Waiting|object.Weakness) != 0 || shape.Traits&object.IsContext != 0 || shape.Size(h) > smallCopy {
				break
			}
			c.last = h.Form()
		}
		n := c.last.Size
		if here+n > c.end || here < c.young.Hi && !c.home.Contains(a) {
			break
		}
		*mem.Slot(a) = value(here)
		*mem.Pair(here) = *mem.Pair(from)
		for i := size(2 * word); i < n-2*word; i += 2 * word {
			*mem.Pair(here + i) = *mem.Pair(from + i)
		}
		*mem.Pair(here + n - 2*word) = *mem.Pair(from + n - 2*word)
		c.starts.Set(here)
		*mem.Header(ref(from)) = header(here) | object.Forwarded
		if c.last.First < c.last.End {
			*mem.Word(from + word) = uint64(grey)
			grey = greyLink(from | c.last.First<<48 | c.last.End<<56)
		}
		here += n
		if !c.nursery.Contains(from) {
			c.copiedFromAging += n
		} else if c.attribute {
			c.heap.spaces.Marks.Set(from)
		}
	}
stop:
	c.copied += here - c.here
	c.here, c.grey = here, grey
	return a, hi
}
