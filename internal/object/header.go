package object

// Header is an object's first word. From the lowest bit: 8 flags, a 16-bit type, an 8-bit tag that
// belongs to the runtime, and the 32-bit length of the tail.
type Header uint64

// The flags. Those marked * are set only during a collection.
const (
	Forwarded   Header = 1 << iota // * the rest of the word is the new Ref
	Kept                           // * reached, and staying where it is (young and large objects)
	Waiting                        // * ephemerons wait for it; the tag and the length are displaced
	Grey                           // * Kept, but not yet scanned
	WeakKeys                       // the first slot of each pair in the tail is weak
	WeakValues                     // the second of each pair is; or every slot, in a tail of slots
	Finalizable                    // it is registered for finalization, or queued
	Cemented                       // it is a pinned young object that is a root until the next full collection

	// Awaited is the same bit in an old object. It hints that a cycle has ephemerons waiting for it.
	Awaited = Cemented

	Weakness = WeakKeys | WeakValues
)

// Where the fields of a header start, in bits.
const (
	TypeShift   = 8
	TagShift    = 24
	LengthShift = 32
)

// MaxLength is the longest tail, in bytes or in slots.
const MaxLength = 1<<32 - 1

// Type gives the object's type.
func (h Header) Type() TypeID { return TypeID(h >> TypeShift) }

// Length gives the number of bytes or slots in the tail.
func (h Header) Length() int { return int(h >> LengthShift) }

// WithLength returns h for a tail of n bytes or slots.
func (h Header) WithLength(n int) Header { return h&(1<<LengthShift-1) | Header(n)<<LengthShift }

// Shape gives the layout of the object's type.
func (h Header) Shape() *Shape { return &shapes[h.Type()] }

// Size gives the bytes that the object takes.
func (h Header) Size() Size { return h.Shape().Size(h) }
