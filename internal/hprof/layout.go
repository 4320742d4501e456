package hprof

import (
	"cmp"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// Layout is how the JVM laid its objects out, which a dump does not say. Zero means to infer it.
type Layout struct {
	Header    stats.Bytes `json:"header_bytes"`
	Reference stats.Bytes `json:"reference_bytes"`
}

func aligned(n stats.Bytes) stats.Bytes { return (n + 7) &^ 7 }

func (l Layout) instance(references, data int64) stats.Bytes {
	return aligned(l.Header + stats.Bytes(references)*l.Reference + stats.Bytes(data))
}

func (l Layout) array(o *object, idSize int64) stats.Bytes {
	header, body := l.Header+4, stats.Bytes(o.body)
	if idSize == 8 {
		header = aligned(header)
	}
	if o.tag == itemObjectArray {
		body = stats.Bytes(o.length) * l.Reference
	}
	return aligned(header + body)
}

// spacing infers a layout from ids, which are addresses: an array cannot overlap the object after it.
type spacing struct {
	previous                      object
	smallHeaders, smallReferences bool
}

func (s *spacing) see(o *object) {
	if p := &s.previous; p.tag > itemInstance && o.id > p.id && !s.smallReferences {
		overlaps := func(l Layout) bool { return o.id-p.id < graph.ID(l.array(p, 8)) }
		if p.tag == itemObjectArray {
			s.smallReferences = s.smallReferences || overlaps(Layout{12, 8})
		} else {
			s.smallHeaders = s.smallHeaders || overlaps(Layout{16, 8})
		}
	}
	if s.previous.tag = o.tag; o.tag > itemInstance {
		s.previous = *o
	}
}

// complete fills in what given leaves open.
func (s *spacing) complete(given Layout, idSize int64) Layout {
	inferred := Layout{16, 8}
	switch {
	case idSize == 4:
		inferred = Layout{8, 4}
	case s.smallReferences:
		inferred = Layout{12, 4}
	case s.smallHeaders:
		inferred = Layout{12, 8}
	}
	return Layout{cmp.Or(given.Header, inferred.Header), cmp.Or(given.Reference, inferred.Reference)}
}
