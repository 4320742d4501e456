package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/stats"
)

// The side tables lie end to end, and each region uses a part of each. Parts share pages, which matters
// where pages are large, so a page is counted once, and stays for as long as any part reaches it.

// part is the bytes of a side table that are in use for one region, or the work space.
type part struct {
	lo, hi addr
	ratio  size // bytes of the region for each of these
}

// maxParts is three tables for each young space, four for code and tenured, two for the large objects,
// and the work space.
const maxParts = 3*3 + 2*4 + 2 + 1

// cover makes p describe the first n bytes of its region. Readers may look at the word after them.
func (p *part) cover(n size) {
	if p.hi = p.lo; n > 0 {
		p.hi += n/p.ratio + 1
	}
}

// sideTables is all the parts, in order of address. It is a value, so that a change can be priced on a copy.
type sideTables [maxParts]part

// partSet has a bit for each of some parts.
type partSet uint32

// covering gives t with some of its parts describing n bytes.
func (t sideTables) covering(parts partSet, n size) sideTables {
	for i := range t {
		if parts>>i&1 != 0 {
			t[i].cover(n)
		}
	}
	return t
}

func (p *part) pages() Range {
	if p.hi == p.lo {
		return Range{}
	}
	return Range{Lo: object.AlignDown(p.lo, pageSize), Hi: object.AlignUp(p.hi, pageSize)}
}

// cost gives the bytes of the pages that any part reaches.
func (t *sideTables) cost() (n size) {
	var counted addr
	for i := range t {
		if pages := t[i].pages(); pages.Hi > counted {
			n, counted = n+pages.Hi-max(pages.Lo, counted), pages.Hi
		}
	}
	return n
}

// eachBeyond visits the pages that t reaches and a smaller set of tables does not, some of them twice.
func (t *sideTables) eachBeyond(smaller *sideTables, visit func(pages Range)) {
	for i := range t {
		if t[i].pages() == smaller[i].pages() {
			continue
		}
		pages := t[i].pages()
		for j := range smaller {
			if kept := smaller[j].pages(); j <= i {
				pages.Lo = max(pages.Lo, kept.Hi)
			} else if kept.Size() > 0 {
				pages.Hi = min(pages.Hi, kept.Lo)
			}
		}
		if pages.Lo < pages.Hi {
			visit(pages)
		}
	}
}

// backing is what the regions of a heap share.
type backing struct {
	mem     object.Memory
	account *Account
	tables  *sideTables
}

// grow commits and counts some pages, and what some parts need to describe n bytes. It does all or nothing.
func (b backing) grow(pages Range, parts partSet, n size) bool {
	grown := b.tables.covering(parts, n)
	cost := pages.Size() + grown.cost() - b.tables.cost()
	if !b.account.Take(cost) {
		return false
	}
	ok := b.commitPages(pages)
	grown.eachBeyond(b.tables, func(added Range) { ok = ok && b.commitPages(added) })
	if !ok {
		b.account.Give(cost)
		return false
	}
	*b.tables = grown
	return true
}

// shrink gives back the pages that some parts do not need to describe n bytes.
func (b backing) shrink(parts partSet, n size) {
	shrunk := b.tables.covering(parts, n)
	b.tables.eachBeyond(&shrunk, func(pages Range) { osmem.Release(b.mem.Bytes(pages.Lo, pages.Hi)) })
	b.account.Give(b.tables.cost() - shrunk.cost())
	*b.tables = shrunk
}

func (b backing) commitPages(pages Range) bool {
	if pages.Size() > 0 && osmem.Commit(b.mem.Bytes(pages.Lo, pages.Hi)) != nil {
		b.account.Struck = stats.BoundSystem
		return false
	}
	return true
}
