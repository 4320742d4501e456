package space

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/stats"
)

// Region is the address range of one space, and knows which of its pages are committed: all those
// below High, but for the holes. The side tables are counted for everything below High.
type Region struct {
	Range
	High addr

	backing
	parts partSet

	holes     []uint64 // one bit a page; words past its end are zero
	holeBytes size

	// staysHuge keeps huge pages allowed from hugeLo() up to hugeHi, so that they are touched only when
	// they are needed, and the kernel mends those that were split.
	staysHuge bool
	hugeHi    addr
}

// Used gives the part of the region that may be committed.
func (r *Region) Used() Range { return Range{Lo: r.Lo, Hi: r.High} }

// Committed gives the bytes of its committed pages, without the side tables'.
func (r *Region) Committed() size { return r.High - r.Lo - r.holeBytes }

// HasHoles reports whether any page below High is released.
func (r *Region) HasHoles() bool { return r.holeBytes > 0 }

// Commit makes the bytes from lo up to hi usable, or reports false. lo must not be above High.
func (r *Region) Commit(lo, hi addr) bool {
	if r.holeBytes > 0 && !r.fillHoles(object.AlignDown(lo, pageSize), min(object.AlignUp(hi, pageSize), r.High)) {
		return false
	}
	return hi <= r.High || r.extend(object.AlignUp(hi, pageSize))
}

// CommitZeroed is Commit for whole pages that must read as zeroes.
func (r *Region) CommitZeroed(lo, hi addr) bool {
	for page := lo; page < min(hi, r.High); page += pageSize {
		if !r.isHole(page) {
			clear(r.mem.Bytes(page, page+pageSize))
		}
	}
	return r.Commit(lo, hi)
}

func (r *Region) extend(high addr) bool {
	if high > r.Hi {
		r.account.Struck = stats.BoundLimit
		return false
	}
	huge := r.mayGrowHuge(high)
	if huge {
		high = object.AlignUp(high, osmem.HugePageSize)
	}
	if !r.grow(Range{Lo: r.High, Hi: high}, r.parts, high-r.Lo) {
		return false
	}
	if huge {
		r.makeHuge(high)
	}
	r.High = high
	return true
}

// SkipTo raises High to the page at high, if it is lower, and leaves holes on the way.
func (r *Region) SkipTo(high addr) bool {
	if high <= r.High {
		return true
	}
	if !r.grow(Range{}, r.parts, high-r.Lo) {
		return false
	}
	r.setHoles(r.High, high, true)
	r.High, r.holeBytes = high, r.holeBytes+high-r.High
	return true
}

func (r *Region) fillHoles(lo, hi addr) bool {
	n := r.holesIn(lo, hi)
	if n == 0 {
		return true
	}
	if !r.account.Take(n) {
		return false
	}
	if !r.commitPages(Range{Lo: lo, Hi: hi}) {
		r.account.Give(n)
		return false
	}
	r.setHoles(lo, hi, false)
	r.holeBytes -= n
	return true
}

// Release gives back the whole pages between lo and hi.
func (r *Region) Release(lo, hi addr) {
	lo, hi = object.AlignUp(lo, pageSize), min(object.AlignDown(hi, pageSize), r.High)
	if lo >= hi {
		return
	}
	n := hi - lo - r.holesIn(lo, hi)
	if n == 0 {
		return
	}
	r.releasePages(lo, hi)
	r.setHoles(lo, hi, true)
	r.holeBytes += n
	r.account.Give(n)
}

// Truncate gives back every page above end, and the side tables' pages for them.
func (r *Region) Truncate(end addr) {
	high := object.AlignUp(end, pageSize)
	if high >= r.High {
		return
	}
	holes := r.holesIn(high, r.High)
	r.setHoles(high, r.High, false)
	r.holeBytes -= holes
	r.releasePages(high, r.High)
	r.shrink(r.parts, high-r.Lo)
	r.account.Give(r.High - high - holes)
	r.High = high
}

func (r *Region) releasePages(lo, hi addr) {
	r.forbidHuge(lo)
	osmem.Release(r.mem.Bytes(lo, hi))
	if object.Checked {
		// A stale reference is found by reading its header. Untouched, these pages still take no memory.
		_ = osmem.Commit(r.mem.Bytes(lo, hi))
	}
}

func (r *Region) pageIndex(a addr) size { return (a - r.Lo) >> bits.TrailingZeros64(uint64(pageSize)) }

func (r *Region) isHole(page addr) bool {
	i := r.pageIndex(page)
	return i/64 < size(len(r.holes)) && r.holes[i/64]>>(i%64)&1 != 0
}

// nextCommitted gives the first page from lo up to hi that is no hole, or one at or above hi.
func (r *Region) nextCommitted(lo, hi addr) addr {
	for lo < hi && r.isHole(lo) {
		if i := r.pageIndex(lo); i%64 == 0 && r.holes[i/64] == ^uint64(0) {
			lo += 63 * pageSize
		}
		lo += pageSize
	}
	return lo
}

func (r *Region) holesIn(lo, hi addr) (n size) {
	for page := lo; page < hi && r.holeBytes > 0; page += pageSize {
		if r.isHole(page) {
			n += pageSize
		}
	}
	return n
}

func (r *Region) setHoles(lo, hi addr, hole bool) {
	for i := r.pageIndex(lo); i < r.pageIndex(hi); i++ {
		for hole && i/64 >= size(len(r.holes)) {
			r.holes = append(r.holes, 0)
		}
		if hole {
			r.holes[i/64] |= 1 << (i % 64)
		} else if i/64 < size(len(r.holes)) {
			r.holes[i/64] &^= 1 << (i % 64)
		}
	}
}
