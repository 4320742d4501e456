package persist

import (
	"math/bits"

	"github.com/tenure/tenure/lua/internal/vm"
)

// numbering is a set of objects, by address, which can then give each a number. It takes a bit for each granule of
// the pages that have any, and four bytes an object: a Go map would take ten times that.
type numbering struct {
	pages   map[vm.Value]*page
	recent  [64]*page
	numbers []uint32 // in the order of the set's bits
	spare   []page   // to be used before any is made
}

const (
	granule   = 16 // no two objects start within one
	pageWords = 64
	pageSpan  = pageWords * 64 * granule
)

type page struct {
	number vm.Value
	bits   [pageWords]uint64
	before [pageWords]uint32 // the objects in earlier words, of this page or another
}

// place gives the bit of an object. A page that is new has none set.
func (n *numbering) place(obj vm.Value) (p *page, word int, bit uint64) {
	number := obj / pageSpan
	recent := &n.recent[number%vm.Value(len(n.recent))]
	if *recent == nil || (*recent).number != number {
		*recent = n.pageAt(number)
	}
	return *recent, int(obj / granule / 64 % pageWords), 1 << (obj / granule % 64)
}

func (n *numbering) pageAt(number vm.Value) *page {
	p := n.pages[number]
	if p != nil {
		return p
	} else if len(n.spare) == 0 {
		n.spare = make([]page, 1+len(n.pages)/16)
	}
	if p, n.spare = &n.spare[0], n.spare[1:]; n.pages == nil {
		n.pages = map[vm.Value]*page{}
	}
	*p, n.pages[number] = page{number: number}, p
	return p
}

// add reports whether the object is new to the set.
func (n *numbering) add(obj vm.Value) bool {
	p, word, bit := n.place(obj)
	isNew := p.bits[word]&bit == 0
	p.bits[word] |= bit
	return isNew
}

func (n *numbering) has(obj vm.Value) bool {
	p, word, bit := n.place(obj)
	return p.bits[word]&bit != 0
}

// assign follows the last add, and numbers the objects as at does.
func (n *numbering) assign(at func(number int) vm.Value) {
	count := 0
	for _, p := range n.pages {
		for i, word := range &p.bits {
			p.before[i] = uint32(count)
			count += bits.OnesCount64(word)
		}
	}
	n.numbers = zeroes(n.numbers, count)
	for i := range count {
		*n.slot(at(i)) = uint32(i)
	}
}

func (n *numbering) slot(obj vm.Value) *uint32 {
	p, word, bit := n.place(obj)
	return &n.numbers[int(p.before[word])+bits.OnesCount64(p.bits[word]&(bit-1))]
}

// of gives the number of an object that is in the set.
func (n *numbering) of(obj vm.Value) int { return int(*n.slot(obj)) }
