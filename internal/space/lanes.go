package space

import (
	"github.com/tenure/tenure/internal/object"
)

// Lanes keep threads in the same part of the nursery from one collection to the next. Handed out in turn,
// half of its cache lines would have to come from another core's cache each time that it is refilled.
// They cover committed pages only, so whatever changes the space's size or pages drops them.

// Split shares an empty space among up to n lanes that are each at least narrowest wide.
func (y *Young) Split(n int, narrowest size) {
	n = min(n, int(y.Size/narrowest))
	y.lanes = y.lanes[:0]
	if n < 2 || y.Occupied != 0 || y.High < y.origin+y.Size || y.HasHoles() {
		return
	}
	width := object.AlignDown(y.Size/size(n), BitmapSpan)
	for i := range size(n) {
		y.lanes = append(y.lanes, Range{Lo: y.origin + i*width, Hi: y.origin + (i+1)*width})
	}
}

// ClaimInLane is Claim for a space that may be split, where runs do not come in order of address.
// Once the lane is used up it takes from the far end of the emptiest, so that an idle lane is not wasted.
func (y *Young) ClaimInLane(lane int, need, want size) (run Range, ok bool) {
	if len(y.lanes) == 0 {
		return y.Claim(need, want)
	}
	if own := &y.lanes[lane%len(y.lanes)]; own.Size() >= need {
		run = Range{Lo: own.Lo, Hi: min(own.Lo+want, own.Hi)}
		own.Lo = run.Hi
	} else if other := y.emptiestLane(); other.Size() >= need {
		run = Range{Lo: other.Hi - min(want, other.Size()), Hi: other.Hi}
		other.Hi = run.Lo
	} else {
		return Range{}, false
	}
	y.Here = max(y.Here, run.Hi)
	y.Occupied += run.Size()
	return run, true
}

// dropLanes gives back the pages that are left in the lanes, since Claim does not go below Here.
func (y *Young) dropLanes() {
	for _, lane := range y.lanes {
		y.Release(lane.Lo, lane.Hi)
	}
	y.lanes = y.lanes[:0]
}

func (y *Young) emptiestLane() *Range {
	emptiest := &y.lanes[0]
	for i := range y.lanes {
		if y.lanes[i].Size() > emptiest.Size() {
			emptiest = &y.lanes[i]
		}
	}
	return emptiest
}
