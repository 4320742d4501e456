package space

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
)

// Free blocks of fewer than exactClasses words have a list for each size, and larger ones a list
// for each power of two.
const (
	exactClasses = 32
	sizeClasses  = 64
)

// freeLists holds the free blocks of a space. A block's first word is its size, shifted so that it
// reads as a header with no type, and its second links it to the next of its class.
type freeLists struct {
	heads    [sizeClasses]addr
	nonEmpty uint64
	blocks   int
	atMost   size // no block is larger, as far as largest has looked
	exact    bool // and one is that large
	wide     size // the bytes of the blocks from wideBlock up

	// A walk that gives pages back has come to the block at cursor, or else goes on in the class below
	// walked. Blocks come and go only at the heads, so pop alone can be in its way.
	cursor addr
	walked int
}

const (
	freeSizeShift = object.TagShift
	wideBlock     = 64 << 10
)

func classOf(n size) int {
	words := uint64(n / object.Word)
	if words < exactClasses {
		return int(words)
	}
	return min(exactClasses+bits.Len64(words/exactClasses)-1, sizeClasses-1)
}

func freeBlockAt(mem object.Memory, a addr) (block Range, next addr) {
	words := mem.Pair(a)
	return Range{Lo: a, Hi: a + size(words[0]>>freeSizeShift)}, addr(words[1])
}

// push lists a block. One too small for any object stays off the lists until the next sweep.
func (f *freeLists) push(mem object.Memory, block Range) {
	if block.Size() < object.MinSize {
		return
	}
	class := classOf(block.Size())
	*mem.Pair(block.Lo) = [2]uint64{uint64(block.Size()) << freeSizeShift, uint64(f.heads[class])}
	f.heads[class] = block.Lo
	f.nonEmpty |= 1 << class
	f.blocks++
	if block.Size() >= wideBlock {
		f.wide += block.Size()
	}
	if block.Size() >= f.atMost {
		f.atMost, f.exact = block.Size(), true
	}
}

// pop takes a block of at least need bytes from the smallest class that has one at its head.
func (f *freeLists) pop(mem object.Memory, need size) (Range, bool) {
	for classes := f.nonEmpty & -(1 << classOf(need)); classes != 0; classes &= classes - 1 {
		class := bits.TrailingZeros64(classes)
		if block, _ := freeBlockAt(mem, f.heads[class]); block.Size() >= need {
			return f.takeHead(mem, class), true
		}
	}
	return Range{}, false
}

func (f *freeLists) takeHead(mem object.Memory, class int) Range {
	block, next := freeBlockAt(mem, f.heads[class])
	if f.heads[class] = next; next == 0 {
		f.nonEmpty &^= 1 << class
	}
	if f.cursor == block.Lo {
		f.cursor = next
	}
	if block.Size() >= wideBlock {
		f.wide -= block.Size()
	}
	f.blocks--
	f.exact = f.exact && block.Size() < f.atMost
	return block
}

// takeEndingAt takes the block that ends at end, if it is the head of its class, and gives its start.
// Otherwise it gives end.
func (f *freeLists) takeEndingAt(mem object.Memory, end addr) addr {
	for classes := f.nonEmpty; classes != 0; classes &= classes - 1 {
		class := bits.TrailingZeros64(classes)
		if block, _ := freeBlockAt(mem, f.heads[class]); block.Hi == end {
			return f.takeHead(mem, class).Lo
		}
	}
	return end
}

// current gives the block that the walk has come to, which goes from the largest class down to lowest.
// At its end it reports false, and starts again.
func (f *freeLists) current(mem object.Memory, lowest int) (Range, bool) {
	if f.walked == 0 {
		f.walked = sizeClasses
	}
	for f.cursor == 0 {
		if f.walked--; f.walked < lowest {
			f.walked = 0
			return Range{}, false
		}
		f.cursor = f.heads[f.walked]
	}
	block, _ := freeBlockAt(mem, f.cursor)
	return block, true
}

func (f *freeLists) advance(mem object.Memory) { _, f.cursor = freeBlockAt(mem, f.cursor) }

func (f *freeLists) each(mem object.Memory, visit func(Range)) {
	for _, a := range f.heads {
		for a != 0 {
			var block Range
			block, a = freeBlockAt(mem, a)
			visit(block)
		}
	}
}

// largest gives the size of the largest block. Every pause's event asks, so it walks only once such a
// block has been taken, and only so far: of very many in one class it gives the largest that it meets.
func (f *freeLists) largest(mem object.Memory) (n size) {
	if f.nonEmpty == 0 {
		return 0
	}
	if f.exact {
		return f.atMost
	}
	class := bits.Len64(f.nonEmpty) - 1
	if class < exactClasses {
		return size(class) * object.Word
	}
	for a, left := f.heads[class], blocksPerStep; a != 0 && n < f.atMost && left > 0; left-- {
		var block Range
		block, a = freeBlockAt(mem, a)
		n = max(n, block.Size())
	}
	f.atMost, f.exact = n, true
	return n
}
