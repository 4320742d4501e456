package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Young is the nursery or an aging half. It is handed out from low addresses to high, in the gaps
// between its residents: the objects that the last collection had to leave where they stood.
// Residents have start bits, and nothing else above Here has one.
type Young struct {
	Region
	starts Bitmap

	Here     addr
	origin   addr // where allocation starts; Lo, but for the nursery of a checked build
	Size     size // allocation stops at origin+Size
	Occupied size

	// ResidentsEnd is where the last resident ends, or 0.
	ResidentsEnd addr
	// misfit is the least size that has found no gap since Reset, or 0. Without it each such
	// request would walk all the residents again.
	misfit size
	// lanes holds the room that is left in each lane, while the space is split.
	lanes []Range
}

// Claim takes a run of at least need bytes and at most want. Its contents are rubbish.
func (y *Young) Claim(need, want size) (Range, bool) {
	if y.misfit != 0 && need >= y.misfit {
		return Range{}, false
	}
	end := y.origin + y.Size
	for lo := y.Here; lo+need <= end; {
		hi := min(lo+want, end)
		if lo < y.ResidentsEnd {
			if next := y.starts.Next(lo, min(hi, y.ResidentsEnd)); next < min(hi, y.ResidentsEnd) {
				hi = next
			}
		}
		if hi-lo < need {
			lo = hi + y.mem.Header(object.Ref(hi)).Size()
			continue
		}
		if !y.Commit(min(lo, y.High), hi) {
			if hi = lo + need; !y.Commit(min(lo, y.High), hi) {
				return Range{}, false
			}
		}
		y.Here = hi
		y.Occupied += hi - lo
		return Range{Lo: lo, Hi: hi}, true
	}
	if y.Here < y.ResidentsEnd {
		y.misfit = need
	}
	return Range{}, false
}

// Unclaim takes back the unused end of a run.
func (y *Young) Unclaim(rest Range) {
	y.Occupied -= rest.Size()
	if rest.Hi == y.Here {
		y.Here = rest.Lo
	}
}

// Filled gives the range that can hold objects. A nursery that has rotated may start above High.
func (y *Young) Filled() Range { return Range{Lo: y.Lo, Hi: min(max(y.Here, y.ResidentsEnd), y.High)} }

// Reset empties the space but for the objects that have start bits, and takes Kept off those.
func (y *Young) Reset(hasResidents bool) {
	filled := y.Filled()
	y.Here, y.Occupied, y.ResidentsEnd, y.misfit = y.origin, 0, 0, 0
	y.lanes = y.lanes[:0]
	gap := filled.Lo
	if hasResidents {
		for a := y.starts.Next(gap, filled.Hi); a < filled.Hi; a = y.starts.Next(gap, filled.Hi) {
			y.spoil(gap, a)
			header := y.mem.Header(object.Ref(a))
			*header &^= object.Kept
			gap = a + header.Size()
			y.Occupied += gap - a
			y.ResidentsEnd = gap
		}
	}
	y.spoil(gap, filled.Hi)
}

func (y *Young) spoil(lo, hi addr) {
	if object.Checked && !y.HasHoles() {
		y.mem.Spoil(lo, hi)
	}
}

// Rotate moves an empty nursery on to its next window, if memory is plentiful.
func (y *Young) Rotate() {
	capacity, _ := y.account.Capacity()
	y.origin += y.Size
	if y.origin+y.Size > y.Lo+nurseryWindows*y.Size || y.ResidentsEnd != 0 || y.origin+y.Size > y.Hi ||
		y.account.Used+2*nurseryWindows*y.Size > capacity {
		y.origin = y.Lo
	}
	y.Here = y.origin
}

// Resize sets where allocation stops. If memory is tight it gives back the unused pages above that.
func (y *Young) Resize(n size, tight bool) {
	if tight {
		y.Truncate(max(y.origin+n, y.Filled().Hi))
	}
	if n > y.Size {
		y.misfit = 0
	}
	if n = min(n, y.Hi-y.origin); n != y.Size {
		y.dropLanes()
		y.Size = n
	}
}

// Trim gives back the empty pages above Here, and those of the lanes.
func (y *Young) Trim() {
	y.dropLanes()
	if y.Occupied == 0 {
		y.origin, y.Here = y.Lo, y.Lo
	}
	y.Truncate(y.Filled().Hi)
	for gap := y.Here; gap < y.ResidentsEnd; {
		resident := y.starts.Next(gap, y.ResidentsEnd)
		y.Release(gap, resident)
		gap = resident + y.mem.Header(object.Ref(resident)).Size()
	}
}

// Free gives the bytes that could still be claimed, were there no residents in the way.
func (y *Young) Free() size { return y.Size - min(y.Occupied, y.Size) }

// Room describes the space.
func (y *Young) Room() stats.YoungRoom {
	return stats.YoungRoom{Size: stats.Bytes(y.Occupied + y.Free()), Occupied: stats.Bytes(y.Occupied), Free: stats.Bytes(y.Free())}
}
