package tenure

import (
	"cmp"
	"sync/atomic"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

const (
	minSegment = 64 * KiB
	maxSegment = GiB
)

var startupLimits atomic.Pointer[struct{ segment, nursery stats.Bytes }]

// SetStartupLimits sets two sizes for every heap that the process makes from now on: the segment, by
// which the old generation's budget grows (64 KiB to 1 GiB; 1 MiB at first), and the largest nursery
// (16 KiB to 128 MiB), which is both the default and the bound of Config.Nursery. Zero leaves a
// size as it is. It takes effect once: a later call changes nothing, and returns ErrAlreadySet.
func SetStartupLimits(segment, largestNursery stats.Bytes) error {
	switch {
	case segment != 0 && (segment < minSegment || segment > maxSegment):
		return mistake(ErrBadConfig, "a segment of %v is not between %v and %v", segment, minSegment, maxSegment)
	case largestNursery != 0 && (largestNursery < gc.MinNursery || largestNursery > gc.MaxNursery):
		return mistake(ErrBadConfig, "a nursery of %v is not between %v and %v", largestNursery, gc.MinNursery, gc.MaxNursery)
	case !startupLimits.CompareAndSwap(nil, &struct{ segment, nursery stats.Bytes }{segment, largestNursery}):
		return ErrAlreadySet
	}
	return nil
}

func withinStartupLimits(wanted stats.Bytes) (segment, nursery stats.Bytes) {
	limits := startupLimits.Load()
	if limits == nil {
		return 0, wanted
	}
	return limits.segment, min(cmp.Or(wanted, limits.nursery), cmp.Or(limits.nursery, wanted))
}
