package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
)

// hugeHeadroom is how far from its limit a heap must be to commit a huge page ahead of need.
const hugeHeadroom = 16 << 20

// hugeLo leaves the start of a region in small pages, so that a small heap touches no huge one.
func (r *Region) hugeLo() addr { return object.AlignUp(r.Lo+1<<20, osmem.HugePageSize) }

// mayGrowHuge reports whether the region should reach high in huge pages.
func (r *Region) mayGrowHuge(high addr) bool {
	ahead := object.AlignUp(high, osmem.HugePageSize)
	capacity, _ := r.account.Capacity()
	return high > r.hugeLo() && ahead <= r.Hi && r.holeBytes == 0 && r.account.Used+(ahead-r.High)+hugeHeadroom <= capacity
}

// makeHuge asks for huge pages from High up to high, which are counted but untouched.
func (r *Region) makeHuge(high addr) {
	if r.staysHuge {
		osmem.AdviseHuge(r.mem.Bytes(max(r.hugeHi, r.hugeLo()), high), true)
		r.hugeHi = high
		return
	}
	// Advice splits the kernel's mapping for as long as it stands, but the pages outlast it.
	if lo := max(object.AlignUp(r.High, osmem.HugePageSize), r.hugeLo()); lo < high {
		osmem.AdviseHuge(r.mem.Bytes(lo, high), true)
		for a := lo; a < high; a += osmem.HugePageSize {
			*r.mem.Byte(a) = 0
		}
		osmem.AdviseHuge(r.mem.Bytes(lo, high), false)
	}
}

// forbidHuge ends the advice from a on, or the kernel would refill released pages to make a huge one.
func (r *Region) forbidHuge(a addr) {
	if from := max(object.AlignDown(a, osmem.HugePageSize), r.hugeLo()); from < r.hugeHi {
		osmem.AdviseHuge(r.mem.Bytes(from, r.hugeHi), false)
		r.hugeHi = from
	}
}
