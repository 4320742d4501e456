package trace

import "encoding/binary"

// tryEncode is encode for the usual form of the three records that make up most of a trace, and
// reports false for anything else. A test holds it to the same bytes.
func (c *codec) tryEncode(r Record) bool {
	switch r := r.(type) {
	case *Allocation:
		return c.tryEncodeAllocation(r)
	case *Move:
		return c.tryEncodeMove(r)
	case *Object:
		return c.tryEncodeObject(r)
	}
	return false
}

// eventRoom holds a kind, a length and five numbers, which take less than 128 bytes.
const eventRoom = 2 + 5*binary.MaxVarintLen64

func (c *codec) tryEncodeAllocation(a *Allocation) bool {
	stacks, start := c.definitions.Stacks, len(c.data)
	if a.Arena != 0 || a.Existing || a.Weight < a.Size || a.Thread <= 0 || a.Object%objectUnit != 0 ||
		uint(a.Stack-1) >= uint(len(stacks)) || cap(c.data)-start < eventRoom {
		return false
	}
	b, more := c.data[start:start+eventRoom], a.Size-stacks[a.Stack-1].Size
	if more < 0 {
		return false
	}
	n := put(b, put(b, put(b, 2, step(a.Object, &c.cursor)), uint64(a.Stack)), uint64(a.Thread))
	if a.Weight > a.Size {
		n = put(b, put(b, n, uint64(more)), uint64(a.Weight-a.Size))
	} else if more > 0 {
		n = put(b, n, uint64(more))
	}
	b[0], b[1], c.data = byte(KindAllocation), byte(n-2), c.data[:start+n]
	return true
}

func (c *codec) tryEncodeMove(m *Move) bool {
	start := len(c.data)
	if m.ToArena == 0 || (m.From|m.To)%objectUnit != 0 || cap(c.data)-start < eventRoom {
		return false
	}
	b := c.data[start : start+eventRoom]
	n := put(b, put(b, 2, step(m.From, &c.cursor)), step(m.To, &c.destination))
	if n = put(b, n, uint64(m.ToArena)); m.FromArena != 0 {
		n = put(b, n, uint64(m.FromArena))
	}
	b[0], b[1], c.data = byte(KindMove), byte(n-2), c.data[:start+n]
	return true
}

// withRoom lends data with at least n bytes beyond its end.
func (c *codec) withRoom(n int) []byte {
	if cap(c.data)-len(c.data) < n {
		c.grow(n)
	}
	return c.data[:cap(c.data)]
}

// grow doubles, where append would leave five times a block's size as garbage.
//
//go:noinline
func (c *codec) grow(n int) { c.data = append(make([]byte, 0, 2*len(c.data)+n), c.data...) }

// step gives the number that leads from the last id to an aligned one, which then replaces it.
func step(id ObjectID, last *ObjectID) uint64 {
	distance := int64(id - *last)
	*last = id
	return zigzag(distance >> objectShift)
}

// smallObject is the most references whose count takes one byte.
const smallObject = 127

// put writes a number at b[n], and gives where it ends.
func put(b []byte, n int, v uint64) int {
	for ; v >= 0x80; v >>= 7 {
		b[n] = byte(v) | 0x80
		n++
	}
	b[n] = byte(v)
	return n + 1
}

// tryEncodeObject takes an untracked object without a label.
func (c *codec) tryEncodeObject(o *Object) bool {
	if o.Stack != 0 || o.Weight != o.Size || o.Label != "" || o.Charge != 0 || o.Size <= 0 || len(o.References) > smallObject ||
		uint(o.Type-1) >= uint(len(c.definitions.Types)) {
		return false
	}
	ids, text := o.ID, 0
	for i := range o.References {
		r := &o.References[i]
		if ids, text = ids|r.To, text+len(r.Name); r.Function != "" {
			return false
		}
	}
	if ids%objectUnit != 0 {
		return false
	}
	b, body := c.withRoom(text+4*binary.MaxVarintLen64*(len(o.References)+2)), len(c.data)+2
	n := put(b, body, step(o.ID, &c.cursor))
	n = put(b, put(b, put(b, n, uint64(o.Type)), uint64(o.Size)), uint64(o.Arena))
	n = put(b, n, uint64(len(o.References)))
	target, index, textEnd := o.ID, int64(0), body
	for i := range o.References {
		r := &o.References[i]
		n = put(b, put(b, n, uint64(r.head())), step(r.To, &target))
		if r.Name != "" {
			c.data = c.data[:n]
			c.name(&r.Name)
			n, textEnd = len(c.data), len(c.data)
		}
		if r.Index != 0 {
			n, index = put(b, n, zigzag(r.Index-index)), r.Index
		}
	}
	for n > textEnd && b[n-1] == 0 {
		n--
	}
	c.endObject(body, n)
	return true
}

// endObject takes the object whose fields are in the room beyond data, from body up to end.
func (c *codec) endObject(body, end int) {
	c.data = c.data[:end]
	if c.data[body-2], c.data[body-1] = byte(KindObject), byte(end-body); end-body >= 0x80 {
		c.endRecord(body)
	}
}
