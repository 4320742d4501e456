package object

// Tail is what follows an object's fixed part.
type Tail uint8

// The kinds of tail.
const (
	NoTail Tail = iota
	BytesTail
	SlotsTail
	PairsTail // slots, taken two at a time as a key and a value
)

// Traits are facts about a type that the collector acts on.
type Traits uint8

// The traits.
const (
	HasSlots  Traits = 1 << iota // in its fixed part or its tail
	HasPairs                     // its tail is a PairsTail
	ValueLike                    // a weak slot keeps it alive
	IsContext                    // it owns stacks
	Keyed                        // its last raw word is its identity
)

// Shape is the part of a type that the collector's inner loops read.
type Shape struct {
	FirstSlot uint16 // offset of the first slot
	Fixed     uint16 // offset of the tail
	ItemSize  uint8  // bytes for each unit of the length
	SlotSize  uint8  // the same if the tail holds slots, and otherwise 0
	Traits    Traits
	_         uint8
}

// Size gives the bytes that an object with header h takes.
func (s *Shape) Size(h Header) Size {
	return max((Size(s.Fixed)+Size(h>>LengthShift)*Size(s.ItemSize)+Word-1)&^(Word-1), MinSize)
}

// UnpaddedSize is Size up to the end of the tail. The padding after that is zeroes.
func (s *Shape) UnpaddedSize(h Header) Size {
	return Size(s.Fixed) + Size(h>>LengthShift)*Size(s.ItemSize)
}

// Slots gives the range of all the slots of the object at obj, whose header is h.
func (s *Shape) Slots(obj Ref, h Header) (lo, hi Addr) {
	return Addr(obj) + Addr(s.FirstSlot), Addr(obj) + Addr(s.Fixed) + Addr(h>>LengthShift)*Addr(s.SlotSize)
}

// Tail gives the address of the tail of the object at obj.
func (s *Shape) Tail(obj Ref) Addr { return Addr(obj) + Addr(s.Fixed) }
