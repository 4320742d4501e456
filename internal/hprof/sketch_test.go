package hprof

import (
	"slices"
	"testing"

	"github.com/tenure/tenure/internal/graph"
)

// sketch writes a dump by names. Ids are spaced so widely that they say nothing of the layout.
type sketch struct {
	records, items body
	texts          map[string]graph.ID
	last, stride   graph.ID
}

// member is a field, or with a value a static one.
type member struct {
	name  string
	typ   basicType
	value uint64
}

func reference(name string) member { return member{name: name, typ: typeObject} }

func newSketch(alignment graph.ID) *sketch {
	return &sketch{records: header("1.0.2"), texts: map[string]graph.ID{}, stride: 1<<20 + alignment}
}

func (s *sketch) text(text string) graph.ID {
	if s.texts[text] == 0 {
		s.texts[text] = graph.ID(len(s.texts) + 1)
		s.records = s.records.record(tagText, body{}.ids(s.texts[text]), body(text))
	}
	return s.texts[text]
}

func (s *sketch) add(tag itemTag, rest body) graph.ID {
	s.last += s.stride
	s.items = slices.Concat(s.items, newItem(tag, s.last).u32(0), rest)
	return s.last
}

func (s *sketch) class(name string, super graph.ID, members ...member) graph.ID {
	var statics, fields body
	count := 0
	for _, m := range members {
		if m.value != 0 {
			statics, count = statics.ids(s.text(m.name)).u8(uint8(m.typ)).u64(m.value), count+1
		} else {
			fields = fields.ids(s.text(m.name)).u8(uint8(m.typ))
		}
	}
	id := s.add(itemClass, slices.Concat(body{}.ids(super, 0, 0, 0, 0, 0).u32(0).u16(0).u16(count), statics, body{}.u16(len(members)-count), fields))
	loadClass := body{}.u32(0).ids(id).u32(0).ids(s.text(name))
	s.records = s.records.record(tagLoadClass, loadClass)
	return id
}

func (s *sketch) instance(class graph.ID, fields body) graph.ID {
	return s.add(itemInstance, append(body{}.ids(class).u32(uint32(len(fields))), fields...))
}

func (s *sketch) object(class graph.ID, references ...graph.ID) graph.ID {
	return s.instance(class, body{}.ids(references...))
}

func (s *sketch) array(class graph.ID, elements ...graph.ID) graph.ID {
	return s.add(itemObjectArray, body{}.u32(uint32(len(elements))).ids(class).ids(elements...))
}

func (s *sketch) bytes(n int) graph.ID {
	return s.add(itemPrimitiveArray, append(body{}.u32(uint32(n)).u8(uint8(typeByte)), make([]byte, n)...))
}

func (s *sketch) analyse(t *testing.T) (*graph.Analysis, Info) {
	t.Helper()
	a, info, err := load(t.Context(), s.records.record(tagSegment, s.items).record(tagDumpEnd), 1)
	if err != nil {
		t.Fatal(err)
	}
	return a, info
}
