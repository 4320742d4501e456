package bytecode

import "unsafe"

// Lender is a Meter that has memory of its own for the work, which thus leaves Go no garbage. All that a
// Budget makes then lasts only until the lender takes its blocks back. Go's collector does not look into
// them, so what is stored there may point only to them, or to what something else keeps alive.
type Lender interface {
	Meter
	// Slab gives a zeroed block of SlabSize bytes. Every block is aligned to a word.
	Slab() []byte
	// Extend replaces a block, or nil, with a copy of n bytes whose further part is zeroed.
	Extend(block *byte, n int) []byte
	// TakeBack ends the use of a block from Extend early.
	TakeBack(block *byte)
}

const (
	// SlabSize is that of the blocks from which small things are cut.
	SlabSize = 24 << 10
	// ownBlock is the size from which a slice has a block to itself.
	ownBlock = 4 << 10
)

func sizeOf[T any](n int) int {
	var element T
	return n * int(unsafe.Sizeof(element))
}

func elementsOf[T any](block []byte, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(block))), n)
}

// blockOf gives the block that s has to itself, or nil.
func blockOf[T any](b *Budget, s []T) *byte {
	if b.lender == nil || !IsLarge(s) {
		return nil
	}
	return (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
}

func (b *Budget) borrow(size int) []byte {
	if size >= ownBlock {
		return b.lender.Extend(nil, size)
	}
	if size = (size + 7) &^ 7; size > len(b.slab) {
		b.slab = b.lender.Slab()
	}
	piece := b.slab[:size]
	b.slab = b.slab[size:]
	return piece
}

// Unused gives the bytes at the end of the budget's last slab that are still zeroes.
func (b *Budget) Unused() int { return len(b.slab) }

// Make is make([]T, n), paid for; it returns nil for no elements.
func Make[T any](b *Budget, n int) []T {
	switch {
	case n == 0:
		return nil
	case b.lender != nil:
		return elementsOf[T](b.borrow(sizeOf[T](n)), n)
	}
	b.Charge(sizeOf[T](n))
	return make([]T, n)
}

// New is new(T), paid for.
func New[T any](b *Budget) *T { return &Make[T](b, 1)[0] }

// Clone returns a copy of s with no spare capacity, paid for.
func Clone[T any](b *Budget, s []T) []T {
	clone := Make[T](b, len(s))
	copy(clone, s)
	return clone
}

// Text is string(text), paid for.
func (b *Budget) Text(text []byte) string {
	return unsafe.String(unsafe.SliceData(Clone(b, text)), len(text))
}

// TextFrom is Text for bytes that may be a part of source, which outlasts all that a lender lends.
func (b *Budget) TextFrom(source, text []byte) string {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(source)))
	if b.lender == nil || offset >= uintptr(len(source)) {
		return b.Text(text)
	}
	return unsafe.String(&source[offset], len(text))
}

// Append is append(s, values...), paid for. s is of no further use.
func Append[T any](b *Budget, s []T, values ...T) []T {
	if need := len(s) + len(values); need > cap(s) {
		s = grow(b, s, need)
	}
	return append(s, values...)
}

func grow[T any](b *Budget, s []T, need int) []T {
	if block := blockOf(b, s); block != nil {
		n := max(need, cap(s)+max(cap(s)/8, min(cap(s), SlabSize/sizeOf[T](1))))
		return elementsOf[T](b.lender.Extend(block, sizeOf[T](n)), n)[:len(s)]
	}
	return append(Make[T](b, max(need, 2*cap(s), 8))[:0], s...)
}

// Resize gives n elements of any value, in the memory of s if they fit. s is of no further use.
func Resize[T any](b *Budget, s []T, n int) []T {
	if n > cap(s) {
		s = grow(b, s[:0], n)
	}
	return s[:n]
}

// Expect gives an empty slice for about n elements, in the place of s. Only Go's needs the room at once,
// since it leaves garbage as it grows.
func Expect[T any](b *Budget, s []T, n int) []T {
	if b.lender == nil && n > cap(s) {
		s = Make[T](b, n)
	}
	return s[:0]
}

// Recycle ends the use of s, and gives an empty slice, which keeps the memory of a small one.
func Recycle[T any](b *Budget, s []T) []T {
	if block := blockOf(b, s); block != nil {
		b.lender.TakeBack(block)
	}
	if IsLarge(s) {
		return nil
	}
	return s[:0]
}

// Keep gives the elements of s, in memory that Recycle will not reuse.
func Keep[T any](b *Budget, s []T) []T {
	if b.lender == nil && IsLarge(s) && 2*len(s) >= cap(s) { // a copy would cost more than the slack does
		return s
	}
	return Clone(b, s)
}

// IsLarge reports whether Recycle would give up the memory of s.
func IsLarge[T any](s []T) bool { return sizeOf[T](cap(s)) >= ownBlock }
