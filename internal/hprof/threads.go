package hprof

import (
	"encoding/binary"
	"unicode/utf16"

	"github.com/tenure/tenure/internal/graph"
)

type thread struct {
	name  string
	trace serial
}

// javaString is a thread's name: a String and its array or, before Java 9, perhaps a bare char[].
type javaString struct {
	element basicType
	data    []byte
	isUTF16 bool
}

// threads finds the threads' names. Unless an agent wrote them down, they are among the objects,
// and take one more pass.
func (l *loader) threads() (map[serial]thread, error) {
	threads, names := map[serial]thread{}, map[serial]*javaString{}
	wanted := map[graph.ID]*javaString{}
	for _, r := range l.roots {
		if r.tag != rootThread {
			continue
		}
		threads[r.thread] = thread{l.texts[l.threadNames[r.thread]], r.trace}
		if name := l.Follow(r.id, "name"); threads[r.thread].name == "" && l.Has(name) {
			array := name
			if value := l.Follow(name, "value"); l.Has(value) {
				array = value
			}
			if wanted[array] == nil {
				wanted[array] = new(javaString)
			}
			wanted[name], names[r.thread] = wanted[array], wanted[array]
		}
	}
	if err := l.readStrings(wanted); err != nil {
		return nil, err
	}
	for number, name := range names {
		threads[number] = thread{name.String(), threads[number].trace}
	}
	return threads, nil
}

func (l *loader) readStrings(wanted map[graph.ID]*javaString) error {
	if len(wanted) == 0 {
		return nil
	}
	var filter idFilter
	for id := range wanted {
		filter.add(id)
	}
	return l.eachObject("reading the names of threads", func(in *input, o *object) {
		var read int64
		if filter.mayHave(o.id) && wanted[o.id] != nil {
			read = l.readString(in, o, wanted[o.id])
			delete(wanted, o.id)
		}
		if in.skip(o.body - read); len(wanted) == 0 {
			in.fail(errEnough)
		}
	})
}

// readString takes what o adds to s, and gives how much of the body that was.
func (l *loader) readString(in *input, o *object, s *javaString) int64 {
	switch o.tag {
	case itemPrimitiveArray:
		s.element, s.data = o.element, make([]byte, min(o.body, maxText))
		in.read(s.data)
		return int64(len(s.data))
	case itemInstance:
		if f, ok := l.field(l.classOf(o), "coder"); ok && f.offset < o.body {
			in.skip(f.offset)
			s.isUTF16 = in.u8() != 0
			return f.offset + 1
		}
	}
	return 0
}

func (s *javaString) String() string {
	var order binary.ByteOrder = binary.BigEndian
	var units []uint16
	if s.element == typeByte && !s.isUTF16 {
		for _, latin1 := range s.data {
			units = append(units, uint16(latin1))
		}
		return string(utf16.Decode(units))
	} else if s.element == typeByte {
		order = binary.LittleEndian // the machine's own, which a dump does not record
	}
	for i := 0; i+1 < len(s.data); i += 2 {
		units = append(units, order.Uint16(s.data[i:]))
	}
	return string(utf16.Decode(units))
}
