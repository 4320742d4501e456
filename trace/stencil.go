package trace

import (
	"encoding/binary"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/stencil"
	"github.com/tenure/tenure/stats"
)

func init() {
	stencil.Cut = func(writer, model any, targets []uint8) stencil.Stencil {
		return cutStencil(writer.(*Writer), model.(*Object), targets)
	}
}

// objectStencil holds the bytes of a list of references, less their targets. A test holds it to the
// same bytes as Writer.Write.
type objectStencil struct {
	writer *Writer
	block  uint32 // whose numbers for names it has
	typ    TypeID
	gaps   []gap // before each target
	ending gap

	// Of the last object.
	size        stats.Bytes
	arena       stats.Space
	description gap
}

// gap is up to eight bytes.
type gap struct {
	bytes  uint64
	length uint8
	slot   uint8 // of the target that follows
}

func cutStencil(w *Writer, model *Object, targets []uint8) stencil.Stencil {
	s := &objectStencil{writer: w, block: w.blocks, typ: model.Type, gaps: make([]gap, 0, len(model.References)+1)}
	var room [4 * binary.MaxVarintLen64]byte
	n, index := put(room[:], 0, uint64(len(model.References))), int64(0)
	endGap := func() bool {
		s.gaps = append(s.gaps, gap{bytes: order.Uint64(room[:]), length: uint8(n)})
		return n <= 8
	}
	for _, r := range model.References {
		name, known := w.codec.nameNumbers[clip(r.Name)]
		if n = put(room[:], n, uint64(r.head())); !endGap() || r.Function != "" || r.Name != "" && !known {
			return nil
		}
		if n = 0; known {
			n = put(room[:], n, name<<1)
		}
		if r.Index != 0 {
			n, index = put(room[:], n, zigzag(r.Index-index)), r.Index
		}
	}
	if !endGap() {
		return nil
	}
	s.gaps, s.ending = s.gaps[:len(targets)], s.gaps[len(targets)]
	for i, slot := range targets {
		s.gaps[i].slot = slot
	}
	return s
}

// stencilRoom is more than any record of a stencil takes, and a power of two.
const stencilRoom = 512

func (s *objectStencil) Write(id object.Ref, size stats.Bytes, arena stats.Space, slots []object.Value) bool {
	c := &s.writer.codec
	start := len(c.data)
	if s.writer.blocks != s.block || start >= blockTarget || (size != s.size || arena != s.arena) && !s.describe(size, arena) {
		return false
	}
	b := (*[stencilRoom + 8]byte)(c.withRoom(stencilRoom + 8)[start:])
	last := ObjectID(id)
	n := s.description.put(b, putStep(b, 2, step(last, &c.cursor)))
	for _, gap := range s.gaps {
		n = putStep(b, gap.put(b, n), step(ObjectID(slots[gap.slot]), &last))
	}
	for n = s.ending.put(b, n); b[(n-1)%stencilRoom] == 0; { // the size is not
		n--
	}
	c.endObject(start+2, start+int(n))
	return true
}

// describe encodes the fields between the id and the references. It reports false if they are too long.
func (s *objectStencil) describe(size stats.Bytes, arena stats.Space) bool {
	var room [3 * binary.MaxVarintLen64]byte
	n := put(room[:], put(room[:], put(room[:], 0, uint64(s.typ)), uint64(size)), uint64(arena))
	if n > 8 {
		return false
	}
	s.size, s.arena, s.description = size, arena, gap{bytes: order.Uint64(room[:]), length: uint8(n)}
	return true
}

func (g gap) put(b *[stencilRoom + 8]byte, n uint) uint {
	order.PutUint64(b[n%stencilRoom:], g.bytes)
	return n + uint(g.length)
}

// putStep is put for a stencil's room.
func putStep(b *[stencilRoom + 8]byte, n uint, v uint64) uint {
	for ; v >= 0x80; v >>= 7 {
		b[n%stencilRoom] = byte(v) | 0x80
		n++
	}
	b[n%stencilRoom] = byte(v)
	return n + 1
}
