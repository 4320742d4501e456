package vm

const (
	fewBytes    = 8        // are quicker to copy in a loop than by a call
	smallBuffer = 256      // what a Buffer holds before it moves into the heap
	longBuffer  = 32 << 10 // from it a Buffer is extended, and becomes the string: neither needs room twice
)

// Buffer builds a string of a size that the script controls. It owns one slot of the frame, and
// grows in the heap, so that it counts against the limit. It must not be copied.
type Buffer struct {
	s     *State
	slot  Slot
	n     int
	small [smallBuffer]byte
}

// Init pushes the buffer's slot.
func (b *Buffer) Init(s *State) {
	s.Push(Nil)
	b.s, b.slot, b.n = s, s.Top(), 0
}

func (b *Buffer) all() []byte {
	if big := b.s.load(b.s.slot(b.slot)); b.s.tagOf(big) == tagLongString && b.n <= b.s.length(big) {
		return b.s.Bytes(big)
	}
	b.n = min(b.n, smallBuffer) // debug.setlocal may have taken the slot away
	return b.small[:]
}

// Len gives the number of bytes written.
func (b *Buffer) Len() int { return b.n }

// Bytes lends the bytes written.
func (b *Buffer) Bytes() []byte { return b.all()[:b.n] }

// Room lends space for at least n more bytes; Advance then says how many were written. May collect.
func (b *Buffer) Room(n int) []byte {
	all := b.all()
	if len(all)-b.n < n {
		all = b.grow(n)
	}
	return all[b.n:]
}

// HasRoom reports whether n more bytes can be added without collecting.
func (b *Buffer) HasRoom(n int) bool { return len(b.all())-b.n >= n }

// Advance counts n bytes that were written into Room.
func (b *Buffer) Advance(n int) { b.n += n }

// Truncate drops all but the first n bytes.
func (b *Buffer) Truncate(n int) { b.n = n }

func (b *Buffer) grow(more int, keep ...*Value) []byte {
	s, capacity := b.s, len(b.all())
	need := b.n + min(more, MaxString+1)
	var big Value
	if capacity < longBuffer {
		big = s.Strings().longString(max(need, 2*capacity), keep...)
		copy(s.Bytes(big), b.Bytes())
	} else {
		big = s.extend(s.Get(b.slot), max(need, min(capacity+capacity/16, MaxString)), min(capacity+capacity/2, MaxString), keep...)
	}
	s.Set(b.slot, big)
	s.Burn(0)
	return s.Bytes(big)
}

// Add appends bytes that are not lent from the heap. May collect.
func (b *Buffer) Add(text []byte) { b.n += copy(b.Room(len(text)), text) }

// AddText appends text that is not lent from the heap. May collect.
func (b *Buffer) AddText(text string) { b.n += copy(b.Room(len(text)), text) }

// AddByte appends one byte. May collect.
func (b *Buffer) AddByte(c byte) {
	b.Room(1)[0] = c
	b.n++
}

// AddSubstring appends the bytes of a string from lo up to hi. May collect.
func (b *Buffer) AddSubstring(str Value, lo, hi int) {
	if n := hi - lo; n <= fewBytes && b.n <= smallBuffer-fewBytes && b.s.load(b.s.slot(b.slot)) == Nil {
		for i, c := range b.s.Bytes(str)[lo:hi] {
			b.small[uint8(b.n+i)] = c
		}
		b.n += n
		return
	}
	all := b.all()
	if len(all)-b.n < hi-lo {
		all = b.grow(hi-lo, &str)
	}
	b.n += copy(all[b.n:], b.s.Bytes(str)[lo:hi])
}

// AddValue appends a string or a number. May collect.
func (b *Buffer) AddValue(v Value) {
	if b.s.IsString(v) {
		b.AddSubstring(v, 0, b.s.length(v))
	} else {
		b.Add(b.s.AppendNumber(b.s.scratch[:0], v))
	}
}

// Finish puts the string in the buffer's slot, and gives it. May collect.
func (b *Buffer) Finish() Value {
	s := b.s
	var str Value
	if all := b.all(); b.n >= longBuffer {
		s.fuel -= int64(b.n) / 2 // by its length and not by its growth, which depends on the room left
		str = s.shorten(s.Get(b.slot), b.n)
	} else if len(all) > smallBuffer {
		str = s.Strings().Substring(s.Get(b.slot), 0, b.n)
	} else if b.n <= maxShort {
		str = s.Strings().shortString(s.scratch[:copy(s.scratch[:], all[:b.n])])
	} else {
		str = s.Strings().longString(b.n)
		copy(s.Bytes(str), b.Bytes())
	}
	s.Set(b.slot, str)
	return str
}
