package hprof

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tenure/tenure/internal/graph"
)

// errEnough ends a pass early.
var errEnough = errors.New("enough has been read")

// object is the head of an instance or an array. Its body is next in the input.
type object struct {
	tag     itemTag
	id      graph.ID
	trace   serial
	class   graph.ID  // not of a primitive array
	element basicType // of a primitive array
	length  int64     // of an array
	body    int64     // bytes
}

// root is a root's sub-record.
type root struct {
	tag    itemTag
	id     graph.ID
	thread serial
	frame  uint32 // a position in the thread's trace
	trace  serial // of a rootThread
}

// scanner makes one pass over a file. Any callback but object may be nil.
type scanner struct {
	input
	version string
	time    time.Time
	dumps   int // begun so far
	ended   int // the last dump that was read to its end

	// wants says whether to look inside the dump that has just begun.
	wants func(dump int) bool
	// record may read any part of a record outside the dumps.
	record func(recordTag)
	root   func(root)
	class  func(*class)
	// object reads or skips the whole body.
	object func(*object)
}

// scan returns nil at the end of a whole file, and otherwise errCut, errEnough or what is wrong.
func (s *scanner) scan(source io.Reader) error {
	s.input = input{source: source, buffer: make([]byte, bufferSize), left: unbounded}
	s.readHeader()
	var isOpen, wanted bool // a run of segments is open until its end record
	for s.more() {
		s.left, s.inSegment = unbounded, false
		tag := recordTag(s.u8())
		s.skip(4)
		s.left = int64(s.u32())
		endsDump := tag == tagDumpEnd || tag == tagDump
		switch {
		case s.err != nil:
		case tag == 0:
			s.fail(errCut) // blocks that were never written read as zeroes
		case tag == tagDump || tag == tagSegment:
			if tag == tagDump || !isOpen {
				s.dumps++
				wanted = s.wants(s.dumps)
			}
			isOpen = tag == tagSegment
			s.readSegment(wanted)
		case tag == tagDumpEnd:
			isOpen = false
		case s.record != nil:
			s.record(tag)
		}
		if s.skip(s.left); endsDump && s.err == nil {
			s.ended = s.dumps
		}
	}
	if isOpen {
		s.fail(errCut)
	}
	return s.err
}

func (s *scanner) readHeader() {
	var text [len(Magic) + len("1.0.2\x00")]byte
	s.read(text[:])
	version, isDump := strings.CutPrefix(strings.TrimRight(string(text[:]), "\x00"), Magic)
	s.version, s.idSize = version, int64(s.u32())
	s.time = time.UnixMilli(int64(s.u64())).UTC()
	switch {
	case s.err != nil:
	case !isDump:
		s.fail(fmt.Errorf("not a JVM heap dump: it starts with %+q", text))
	case version == "1.0.3":
		s.fail(errors.New("it is an Android heap dump (HPROF 1.0.3): convert it with the SDK's hprof-conv"))
	case version != "1.0.1" && version != "1.0.2":
		s.fail(fmt.Errorf("it is HPROF of version %+q, and only 1.0.1 and 1.0.2 can be read", version))
	case s.idSize != 4 && s.idSize != 8:
		s.damaged("its ids have %d bytes, not 4 or 8", s.idSize)
	}
}

// readSegment goes by the sub-records where the length is unset or too short.
func (s *scanner) readSegment(wanted bool) {
	s.inSegment = true
	hasNoLength := isUnset(s.left)
	if hasNoLength {
		s.left = 0
	} else if !wanted {
		s.skip(s.left)
	}
	var o object
	for s.err == nil {
		if s.left == 0 {
			if !s.itemFollows(hasNoLength) {
				break
			}
			s.left, hasNoLength = unbounded, true
		}
		if s.readItem(&o, wanted); s.overran() {
			s.left = 0
		}
	}
	if hasNoLength && !s.more() {
		s.fail(errCut)
	}
}

func (s *scanner) readItem(o *object, wanted bool) {
	switch tag := itemTag(s.u8()); tag {
	case 0:
		s.fail(errCut)
	case itemInstance, itemObjectArray, itemPrimitiveArray:
		if s.readObject(tag, o); !wanted {
			s.skip(o.body)
		} else if s.err == nil {
			s.object(o)
		}
	case itemClass:
		if c := s.readClass(); wanted && s.err == nil && s.class != nil {
			s.class(c)
		}
	default:
		if r := s.readRoot(tag); wanted && s.err == nil && s.root != nil {
			s.root(r)
		}
	}
}

// readObject takes the head in one piece, since nearly all of a dump's sub-records are objects.
func (s *scanner) readObject(tag itemTag, o *object) {
	id, length := s.idSize, s.idSize+8
	if tag != itemPrimitiveArray {
		length += id
	}
	head := s.take(length)
	u32 := func(at int64) int64 { return int64(binary.BigEndian.Uint32(head[at:])) }
	o.tag, o.id, o.trace = tag, idOf(head[:id]), serial(u32(id))
	switch tag {
	case itemInstance:
		o.class, o.body = idOf(head[id+4:2*id+4]), u32(2*id+4)
	case itemObjectArray:
		o.length, o.class = u32(id+4), idOf(head[id+8:])
		o.body = o.length * id
	default:
		var size int64
		o.length = u32(id + 4)
		if o.element, size = s.basicType(); o.element == typeObject {
			s.damaged("an array of primitives holds objects")
		}
		o.body = o.length * size
	}
}

func (s *scanner) readRoot(tag itemTag) root {
	if tag > rootThread && tag != rootUnknown {
		s.damaged("%#02x is no kind of sub-record", uint8(tag))
	}
	r := root{tag: tag, id: s.id(), frame: ^uint32(0)}
	switch tag {
	case rootJNIGlobal:
		s.id()
	case rootJNILocal, rootJavaFrame:
		r.thread, r.frame = s.serial(), s.u32()
	case rootNativeStack, rootThreadBlock:
		r.thread = s.serial()
	case rootThread:
		r.thread, r.trace = s.serial(), s.serial()
	}
	return r
}

func (s *scanner) readClass() *class {
	c := &class{id: s.id()}
	s.skip(4)
	c.superID, c.loader, c.signers, c.domain = s.id(), s.id(), s.id(), s.id()
	s.skip(2*s.idSize + 4)
	for n := s.u16(); n > 0 && s.err == nil; n-- {
		s.skip(2)
		s.readStatic(c, 0)
	}
	for n := s.u16(); n > 0 && s.err == nil; n-- {
		name := s.id()
		c.staticFields = append(c.staticFields, field{name: name, typ: s.readStatic(c, name)})
	}
	for n := s.u16(); n > 0 && s.err == nil; n-- {
		name := s.id()
		t, size := s.basicType()
		c.fields = append(c.fields, field{name: name, typ: t, offset: c.ownBytes})
		c.ownBytes += size
	}
	return c
}

// readStatic keeps a typed value if it is a reference, an int or a long, and is not zero. It gives the type.
func (s *scanner) readStatic(c *class, name graph.ID) basicType {
	t, size := s.basicType()
	if t != typeObject && t != typeInt && t != typeLong {
		s.skip(size)
	} else if value := idOf(s.take(size)); value != 0 && t == typeObject {
		c.statics = append(c.statics, static{name, value})
	} else if value != 0 {
		c.numbers = append(c.numbers, number{name, uint64(value)})
	}
	return t
}
