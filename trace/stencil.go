package trace

import (
	"encoding/binary"

	"github.com/tenure/tenure/internal/stencil"
	"github.com/tenure/tenure/stats"
)

func init() {
	stencil.Cut = func(writer, model any) stencil.Stencil { return cutStencil(writer.(*Writer), model.(*Object)) }
}

// objectStencil holds the bytes of a list of references, less their targets. A test holds it to the
// same bytes as Writer.Write.
type objectStencil struct {
	writer *Writer
	block  uint32 // whose numbers for names it has
	typ    TypeID
	gaps   []gap // before each target, and after the last
}

// gap is up to eight bytes.
type gap struct {
	bytes  uint64
	length int
}

func cutStencil(w *Writer, model *Object) stencil.Stencil {
	s := &objectStencil{writer: w, block: w.blocks, typ: model.Type, gaps: make([]gap, 0, len(model.References)+1)}
	var room [4 * binary.MaxVarintLen64]byte
	n, index := put(room[:], 0, uint64(len(model.References))), int64(0)
	endGap := func() bool {
		s.gaps = append(s.gaps, gap{order.Uint64(room[:]), n})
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
	return s
}

func (s *objectStencil) Write(id uint64, size stats.Bytes, arena stats.Space, targets []uint64) bool {
	const most = 2 * binary.MaxVarintLen64 * (stencil.MaxTargets + 3)
	c := &s.writer.codec
	if s.writer.blocks != s.block || len(c.data) >= blockTarget {
		return false
	}
	b, body := c.withRoom(most), len(c.data)+2
	n := put(b, put(b, body, step(ObjectID(id), &c.cursor)), uint64(s.typ))
	n = put(b, put(b, n, uint64(size)), uint64(arena))
	c.endObject(body, fillGaps(b, n, s.gaps, ObjectID(id), targets))
	return true
}

// fillGaps writes the references at b[n], and gives where the record ends.
func fillGaps(b []byte, n int, gaps []gap, last ObjectID, targets []uint64) int {
	for i, gap := range gaps {
		order.PutUint64(b[n:n+8], gap.bytes)
		if n += gap.length; i < len(targets) {
			n = put(b, n, step(ObjectID(targets[i]), &last))
		}
	}
	for b[n-1] == 0 { // the size is not
		n--
	}
	return n
}
