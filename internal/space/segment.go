package space

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// SegmentWords is the size of the pieces that the collector's tables are made of. Clearing, copying
// or freeing one takes well under a slice.
const SegmentWords = 1 << 15

// RoundSegment rounds a number of words up to what a segment would hold: whole pages, or less than one
// in whole granules.
func RoundSegment(words int) int {
	n := object.AlignUp(size(words)*object.Word, granule)
	if n > pageSize {
		n = object.AlignUp(n, pageSize)
	}
	return int(n / object.Word)
}

// NewSegment takes zeroed room in the large-object space for RoundSegment(n) words. The collector keeps
// its tables there because a guest controls their size, and Go would free their old copies too late.
func (s *Spaces) NewSegment(n int) (Range, bool) {
	bytes := size(RoundSegment(n)) * object.Word
	if bytes >= pageSize {
		return s.Large.Allocate(bytes, false)
	}
	room, ok := s.slivers.gap(bytes)
	if ok {
		clear(s.Memory.Bytes(room.Lo, room.Hi))
	} else if room, ok = s.Large.Allocate(bytes, false); !ok {
		return Range{}, false
	}
	room.Hi = room.Lo + bytes
	s.slivers = append(s.slivers, room)
	return room, true
}

// FreeSegment gives back the segment at start.
func (s *Spaces) FreeSegment(start addr) { s.shortenSegment(start, 0) }

// shortenSegment leaves the segment at start with RoundSegment(n) words.
func (s *Spaces) shortenSegment(start addr, n int) {
	bytes := size(RoundSegment(n)) * object.Word
	if i := slices.IndexFunc(s.slivers, func(r Range) bool { return r.Lo == start }); i < 0 {
		s.Large.shortenSegment(start, bytes)
	} else if s.slivers = slices.Delete(s.slivers, i, i+1); n == 0 && !s.slivers.overlap(pageOf(start)) {
		s.Large.shortenSegment(pageOf(start).Lo, 0)
	}
	if 0 < bytes && bytes < pageSize {
		s.slivers = append(s.slivers, Range{Lo: start, Hi: start + bytes})
	}
}

// slivers lists the segments that are less than a page, and share pages. Each table has two at most.
type slivers []Range

func pageOf(a addr) Range {
	return Range{Lo: object.AlignDown(a, pageSize), Hi: object.AlignUp(a+1, pageSize)}
}

func (s slivers) overlap(r Range) bool {
	return slices.ContainsFunc(s, func(taken Range) bool { return taken.Lo < r.Hi && r.Lo < taken.Hi })
}

// gap finds n free bytes in their pages.
func (s slivers) gap(n size) (Range, bool) {
	for _, taken := range s {
		page := pageOf(taken.Lo)
		for _, lo := range [...]addr{page.Lo, taken.Hi} {
			if gap := (Range{Lo: lo, Hi: lo + n}); gap.Hi <= page.Hi && !s.overlap(gap) {
				return gap, true
			}
		}
	}
	return Range{}, false
}

// MoveSegments follows the runs of the large-object space, and gives where each segment is going.
func (s *Spaces) MoveSegments(forwardRun func(addr) addr) func(addr) addr {
	forward := func(start addr) addr { return forwardRun(pageOf(start).Lo) + start%pageSize }
	for i, r := range s.slivers {
		s.slivers[i] = Range{Lo: forward(r.Lo), Hi: forward(r.Lo) + r.Size()}
	}
	return forward
}
