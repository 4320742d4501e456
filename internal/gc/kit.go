package gc

import "github.com/tenure/tenure/stats"

// kit is what only an open heap uses. The next heap takes it over, because most of the cost of a
// short-lived heap is what it leaves to Go's collector.
type kit struct {
	// Protected by the world lock.
	event     stats.Event
	watch     stopwatch
	copier    copier
	marker    marker
	compactor compactor
	evacuator evacuator
	standing  standing

	// Protected by the table lock.
	specials   [SpecialCount]value
	strings    stringTable
	finalizers finalizerTable
	revivals   revivals
}

// spareKits is bounded: a sync.Pool would keep those of thousands of heaps that close together.
var spareKits = make(chan *kit, 64)

func takeKit() *kit {
	select {
	case k := <-spareKits:
		return k
	default:
		return new(kit)
	}
}

func (k *kit) handOn() {
	*k = kit{}
	select {
	case spareKits <- k:
	default:
	}
}
