package object

import "unsafe"

// Memory is the base of a heap's reservation. All pointer arithmetic in the collector is here.
type Memory struct{ Base unsafe.Pointer }

// MemoryOf returns the memory that starts at mapping.
func MemoryOf(mapping []byte) Memory { return Memory{unsafe.Pointer(unsafe.SliceData(mapping))} }

// From returns the memory that starts at a.
func (m Memory) From(a Addr) Memory { return Memory{unsafe.Add(m.Base, a)} }

// Header points to the header of obj.
func (m Memory) Header(obj Ref) *Header { return (*Header)(unsafe.Add(m.Base, obj)) }

// Slot points to the slot at a.
func (m Memory) Slot(a Addr) *Value { return (*Value)(unsafe.Add(m.Base, a)) }

// Word points to the word at a.
func (m Memory) Word(a Addr) *uint64 { return (*uint64)(unsafe.Add(m.Base, a)) }

// Byte points to the byte at a.
func (m Memory) Byte(a Addr) *byte { return (*byte)(unsafe.Add(m.Base, a)) }

// Bytes lends the bytes from lo up to hi.
func (m Memory) Bytes(lo, hi Addr) []byte { return unsafe.Slice(m.Byte(lo), hi-lo) }

// Words lends the words from lo up to hi.
func (m Memory) Words(lo, hi Addr) []uint64 { return unsafe.Slice(m.Word(lo), (hi-lo)/Word) }

// Values lends the slots from lo up to hi.
func (m Memory) Values(lo, hi Addr) []Value { return unsafe.Slice(m.Slot(lo), (hi-lo)/Word) }

// Pair points to the two words at a.
func (m Memory) Pair(a Addr) *[2]uint64 { return (*[2]uint64)(unsafe.Add(m.Base, a)) }

// Context points to the fields of the context obj.
func (m Memory) Context(obj Ref) *Context { return (*Context)(unsafe.Add(m.Base, obj)) }

// TailBytes lends the tail of obj, which holds bytes.
func (m Memory) TailBytes(obj Ref) []byte {
	h := *m.Header(obj)
	return unsafe.Slice(m.Byte(h.Shape().Tail(obj)), h.Length())
}

// View points to a T, which holds no Go pointer, that starts at a word of the heap.
func View[T any](first *uint64) *T { return (*T)(unsafe.Pointer(first)) }
