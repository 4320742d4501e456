package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Swept is the tenured space or the code space: objects and free blocks up to Top, and untouched
// room above it. The first two words of each free block are committed; the rest may be holes.
type Swept struct {
	Region
	starts Bitmap
	free   freeLists

	Top      addr
	Occupied size
}

// Claim takes a run of at least need bytes and at most want. Its contents are rubbish.
func (s *Swept) Claim(need, want size) (Range, bool) {
	block, listed := s.free.pop(s.mem, need)
	if !listed {
		block = Range{Lo: s.Top, Hi: s.Hi - object.MinSize}
	}
	if block.Size() < need {
		s.account.Struck = stats.BoundLimit
		return Range{}, false
	}
	// A free block may come to start where the run ends, so its two words are committed too.
	run := Range{Lo: block.Lo, Hi: min(block.Lo+want, block.Hi)}
	if !s.Commit(run.Lo, run.Hi+object.MinSize) {
		if run.Hi = run.Lo + need; !s.Commit(run.Lo, run.Hi+object.MinSize) {
			if listed {
				s.free.push(s.mem, block)
			}
			return Range{}, false
		}
	}
	if listed {
		s.free.push(s.mem, Range{Lo: run.Hi, Hi: block.Hi})
	} else {
		s.Top = run.Hi
	}
	s.Occupied += run.Size()
	return run, true
}

// Unclaim takes back the unused end of a run.
func (s *Swept) Unclaim(rest Range) {
	s.Occupied -= rest.Size()
	if rest.Hi == s.Top {
		s.Top = rest.Lo
	} else {
		s.free.push(s.mem, rest)
	}
}

// Filled gives the range that can hold objects.
func (s *Swept) Filled() Range { return Range{Lo: s.Lo, Hi: s.Top} }

// Gaps gives the free bytes below Top.
func (s *Swept) Gaps() size { return s.Top - s.Lo - s.Occupied }

// Sweep frees whatever marks does not cover, and clears marks. It reads no object.
func (s *Swept) Sweep(marks Bitmap) {
	filled := s.Filled()
	s.starts.Intersect(marks, filled)
	s.Empty()
	for a := marks.Next(filled.Lo, filled.Hi); a < filled.Hi; a = marks.Next(s.Top, filled.Hi) {
		s.Append(Range{Lo: a, Hi: marks.NextClear(a, filled.Hi)})
	}
	s.spoil(Range{Lo: s.Top, Hi: filled.Hi})
	marks.Clear(filled)
}

// Empty forgets all objects and free blocks, for Append to rebuild the space.
func (s *Swept) Empty() { s.free, s.Top, s.Occupied = freeLists{}, s.Lo, 0 }

// Append records a run of objects at or above Top, and frees the gap before it.
func (s *Swept) Append(run Range) {
	s.spoil(Range{Lo: s.Top, Hi: run.Lo})
	s.free.push(s.mem, Range{Lo: s.Top, Hi: run.Lo})
	s.Top = run.Hi
	s.Occupied += run.Size()
}

func (s *Swept) spoil(r Range) {
	if object.Checked && !s.HasHoles() {
		s.mem.Spoil(r.Lo, r.Hi)
	}
}

// EachFree visits the listed free blocks.
func (s *Swept) EachFree(visit func(Range)) { s.free.each(s.mem, 0, visit) }

// Shrink gives back the pages that lie more than spare bytes above Top.
func (s *Swept) Shrink(spare size) {
	if s.Top == s.Lo && spare == 0 {
		s.Truncate(s.Lo)
	}
	s.Truncate(s.Top + object.MinSize + spare)
}

// Trim gives back every page that holds no object.
func (s *Swept) Trim() {
	s.Shrink(0)
	s.free.each(s.mem, classOf(pageSize), func(block Range) { s.Release(block.Lo+object.MinSize, block.Hi) })
}

// Room describes the space. The committed room above Top counts as one free block.
func (s *Swept) Room() stats.OldRoom {
	room := stats.OldRoom{
		Size:        stats.Bytes(s.High - s.Lo),
		Occupied:    stats.Bytes(s.Occupied),
		LargestFree: stats.Bytes(max(s.free.largest(s.mem), s.High-s.Top)),
		FreeBlocks:  s.free.blocks,
	}
	room.Free = room.Size - room.Occupied
	if s.High > s.Top {
		room.FreeBlocks++
	}
	return room
}
