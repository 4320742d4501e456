package tenure

import (
	"bytes"
	"unsafe"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// view gives the bytes of text, which must only be read.
func view(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// NewString makes a string: an object whose tail of bytes cannot change. May collect.
func (s Scope) NewString(text string) (Value, error) {
	t := s.hold()
	defer t.release()
	return t.adopt(t.newString(text))
}

func (t *Thread) newString(text string) (object.Ref, error) {
	obj, err := t.allocate(stringHeader, len(text))
	if err == nil {
		copy(t.core.Memory.TailBytes(obj), text)
	}
	return obj, err
}

// Intern is NewString, but gives the same object for the same text for as long as that object is
// reachable. May collect.
func (s Scope) Intern(text string) (Value, error) {
	t := s.hold()
	defer t.release()
	hash := gc.Hash(view(text))
	if obj := t.core.FindInterned(stringHeader.Type(), view(text), hash); obj != 0 {
		return t.wrap(object.Value(obj)), nil
	}
	obj, err := t.newString(text)
	if err != nil {
		return Value{}, err
	}
	return t.adopt(t.core.Intern(obj, hash))
}

func (t *Thread) bytesOf(obj object.Ref) []byte {
	if h := *t.core.Memory.Header(obj); h.Shape().ItemSize != 1 {
		panic(wrongType(h, "a tail of bytes"))
	}
	return t.core.Memory.TailBytes(obj)
}

func (t *Thread) mutableBytesOf(obj object.Ref) []byte {
	if t.core.Memory.Header(obj).Type() == stringHeader.Type() {
		panic(ErrImmutable)
	}
	return t.bytesOf(obj)
}

func from(tail []byte, offset int) []byte {
	if uint(offset) > uint(len(tail)) {
		panic(mistake(ErrBadIndex, "offset %d, length %d", offset, len(tail)))
	}
	return tail[offset:]
}

// Text gives a copy of a string, or of any tail of bytes.
func (v Value) Text() string {
	t, obj, _ := v.hold()
	defer t.release()
	return string(t.bytesOf(obj))
}

// Bytes gives a copy of a tail of bytes.
func (v Value) Bytes() []byte {
	t, obj, _ := v.hold()
	defer t.release()
	return bytes.Clone(t.bytesOf(obj))
}

// CopyOut copies a tail of bytes, from offset on, into dst, and gives the count as copy does.
func (v Value) CopyOut(dst []byte, offset int) int {
	t, obj, _ := v.hold()
	defer t.release()
	return copy(dst, from(t.bytesOf(obj), offset))
}

// CopyIn copies all of src into a tail of bytes, from offset on.
func (v Value) CopyIn(src []byte, offset int) {
	t, obj, h := v.hold()
	defer t.release()
	dst := from(t.mutableBytesOf(obj), offset)
	if len(src) > len(dst) {
		panic(mistake(ErrBadIndex, "%d bytes at offset %d, length %d", len(src), offset, h.Length()))
	}
	copy(dst, src)
}
