package hprof

import (
	"cmp"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// Layout is how the JVM laid its objects out, which a dump does not say. Zero means to infer it.
type Layout struct {
	Header      stats.Bytes `json:"header_bytes"`
	Reference   stats.Bytes `json:"reference_bytes"`
	ArrayHeader stats.Bytes `json:"array_header_bytes"`
	Alignment   stats.Bytes `json:"alignment_bytes"`
}

// The bounds of -XX:ObjectAlignmentInBytes.
const (
	minAlignment = 8
	maxAlignment = 256
)

// usualLayout has arrays whose length follows the header, and whose elements start at a whole word
// unless the header is a single one.
func usualLayout(header, reference stats.Bytes) Layout {
	l := Layout{Header: header, Reference: reference, ArrayHeader: header + 4, Alignment: minAlignment}
	if header > 8 {
		l.ArrayHeader = roundUp(l.ArrayHeader, 8)
	}
	return l
}

func roundUp(n, unit stats.Bytes) stats.Bytes { return (n + unit - 1) &^ (unit - 1) }

func (l Layout) aligned(n stats.Bytes) stats.Bytes { return roundUp(n, l.Alignment) }

func (l Layout) array(o *object) stats.Bytes {
	if o.tag == itemObjectArray {
		return l.aligned(l.ArrayHeader + stats.Bytes(o.length)*l.Reference)
	}
	return l.aligned(l.ArrayHeader + stats.Bytes(o.body))
}

// stackChunk gives the size of a virtual thread's frames. After its fields come the words of the stack,
// and a bit for each place in them that a reference could have.
func (l Layout) stackChunk(fields stats.Bytes, words uint32) stats.Bytes {
	stack := 8 * stats.Bytes(words)
	return l.aligned(l.aligned(fields) + stack + roundUp(stack/l.Reference, 64)/8)
}

// inferLayout fills in what given leaves open.
func (c *catalogue) inferLayout(given Layout, idSize int64) Layout {
	l, ok := c.declaredLayout()
	if !ok {
		l = c.spacing.layout(idSize)
	}
	if given.Header != 0 && given.Header != l.Header {
		l = usualLayout(given.Header, l.Reference)
	}
	l.Reference, l.Alignment = cmp.Or(given.Reference, l.Reference), c.alignment()
	return l
}

// declaredLayout reads the constants in which the JVM describes its arrays to the class library.
func (c *catalogue) declaredLayout() (Layout, bool) {
	for _, k := range c.classOrder {
		if len(k.numbers) == 0 {
			continue
		} else if name := c.className(k.id); name != "jdk.internal.misc.Unsafe" && name != "sun.misc.Unsafe" {
			continue
		}
		values := map[string]stats.Bytes{}
		for _, n := range k.numbers {
			values[c.texts[n.name]] = stats.Bytes(n.value)
		}
		base, reference := values["ARRAY_BYTE_BASE_OFFSET"], values["ARRAY_OBJECT_INDEX_SCALE"]
		if base >= 12 && base <= 24 && base%4 == 0 && (reference == 4 || reference == 8) {
			return Layout{Header: min(base-4, 16), Reference: reference, ArrayHeader: base}, true
		}
	}
	return Layout{}, false
}

// alignment is the greatest that all addresses have, if there are too many for that to be chance.
func (c *catalogue) alignment() stats.Bytes {
	const enough = 64
	bits := c.spacing.idBits
	for _, k := range c.classOrder {
		bits |= k.id
	}
	if lowest := bits & -bits; c.objects >= enough && lowest > minAlignment && lowest <= maxAlignment {
		return stats.Bytes(lowest)
	}
	return minAlignment
}

// spacing infers a layout from ids, which are addresses: an array cannot overlap the object after it.
type spacing struct {
	previous                                      object
	idBits                                        graph.ID
	compactHeaders, smallHeaders, smallReferences bool
}

func (s *spacing) see(o *object) {
	s.idBits |= o.id
	if p := &s.previous; p.tag > itemInstance && o.id > p.id {
		room := func(header, reference stats.Bytes) int {
			return cmp.Compare(o.id-p.id, graph.ID(usualLayout(header, reference).array(p)))
		}
		s.compactHeaders = s.compactHeaders || room(12, 4) < 0 && room(8, 4) == 0
		s.smallHeaders = s.smallHeaders || room(16, 4) < 0
		s.smallReferences = s.smallReferences || p.tag == itemObjectArray && room(12, 8) < 0
	}
	if s.previous.tag = o.tag; o.tag > itemInstance {
		s.previous = *o
	}
}

func (s *spacing) layout(idSize int64) Layout {
	reference := stats.Bytes(idSize)
	if s.smallReferences {
		reference = 4
	}
	switch {
	case idSize == 4 || s.compactHeaders:
		return usualLayout(8, reference)
	case s.smallHeaders || s.smallReferences:
		return usualLayout(12, reference)
	}
	return usualLayout(16, reference)
}
