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
	atMost   size // no block is larger
	exact    bool // and one is that large
}

const freeSizeShift = object.TagShift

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
	if block.Size() >= f.atMost {
		f.atMost, f.exact = block.Size(), true
	}
}

// pop takes a block of at least need bytes from the smallest class that has one at its head.
func (f *freeLists) pop(mem object.Memory, need size) (Range, bool) {
	for classes := f.nonEmpty & -(1 << classOf(need)); classes != 0; classes &= classes - 1 {
		class := bits.TrailingZeros64(classes)
		block, next := freeBlockAt(mem, f.heads[class])
		if block.Size() < need {
			continue
		}
		if f.heads[class] = next; next == 0 {
			f.nonEmpty &^= 1 << class
		}
		f.blocks--
		f.exact = f.exact && block.Size() < f.atMost
		return block, true
	}
	return Range{}, false
}

// each visits the blocks of the classes from first up.
func (f *freeLists) each(mem object.Memory, first int, visit func(Range)) {
	for _, a := range f.heads[first:] {
		for a != 0 {
			var block Range
			block, a = freeBlockAt(mem, a)
			visit(block)
		}
	}
}

// largest gives the size of the largest block. Every collection's event asks, so it walks only
// once such a block has been taken, and only up to the first that meets the known bound.
func (f *freeLists) largest(mem object.Memory) (n size) {
	if f.nonEmpty == 0 {
		return 0
	}
	if f.exact {
		return f.atMost
	}
	for a := f.heads[bits.Len64(f.nonEmpty)-1]; a != 0 && n < f.atMost; {
		var block Range
		block, a = freeBlockAt(mem, a)
		n = max(n, block.Size())
	}
	f.atMost, f.exact = n, true
	return n
}
