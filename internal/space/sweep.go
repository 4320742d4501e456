package space

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
)

// A sweep goes through a Swept space from its start, a piece at a time, and reads no object. Only
// what it has passed is on the free lists, so nothing is allocated ahead of it but above its end.
const (
	// SweepPiece is the bytes of the heap that SweepOn passes at a time.
	SweepPiece = 64 << 10
	// sweepAhead is how far a claim sweeps for a gap, once between two slices, before it takes new room.
	sweepAhead = 4 << 20
)

type sweep struct {
	// Unswept is where colours say what lives. A new object in it must be painted.
	Unswept Range

	sweeping   bool
	sweptAhead bool // in vain, since the last SweepOn
	gapFrom    addr // the end of the last object passed
	guessed    size // the part of Occupied that stands for Unswept
}

// Condemn starts a collection of the space, whose objects are all white.
func (s *Swept) Condemn() { s.Unswept = s.Range }

// Reprieve takes Condemn back.
func (s *Swept) Reprieve() {
	s.marks.Clear(s.Filled())
	s.Unswept = Range{}
}

// BeginSweep follows marking.
func (s *Swept) BeginSweep() {
	s.free, s.decks = freeLists{}, s.decks[:0]
	s.sweep = sweep{Unswept: s.Filled(), sweeping: true, gapFrom: s.Lo, guessed: s.Occupied}
}

// IsSweeping reports whether a sweep has begun and not ended.
func (s *Swept) IsSweeping() bool { return s.sweeping }

// Sweep frees the white objects and makes the others white, all at once.
func (s *Swept) Sweep() {
	for s.BeginSweep(); s.sweeping; {
		s.SweepOn(SweepPiece)
	}
}

func (s *Swept) sweepFor(need, most size) {
	for swept := size(0); s.sweeping && swept <= most; swept += SweepPiece {
		if s.SweepOn(SweepPiece); s.free.nonEmpty>>(classOf(need)+1) != 0 {
			return
		}
	}
}

// SweepOn passes about n more bytes, and counts the gaps that it finds.
func (s *Swept) SweepOn(n size) (gaps int) {
	piece := Range{Lo: s.Unswept.Lo, Hi: min(object.AlignUp(s.Unswept.Lo+n, BitmapSpan), s.Unswept.Hi)}
	live, guessed := size(0), s.guessed
	if piece.Size() > 0 {
		s.dropDeadStarts(piece)
		for a := s.marks.Next(piece.Lo, piece.Hi); a < piece.Hi; a = s.marks.Next(s.gapFrom, piece.Hi) {
			if a > s.gapFrom {
				s.addGap(Range{Lo: s.gapFrom, Hi: a})
				gaps++
			}
			s.gapFrom = s.marks.NextClear(a, piece.Hi)
			live += s.gapFrom - a
		}
		s.marks.Clear(piece)
		hi, lo := bits.Mul64(uint64(s.guessed), uint64(piece.Size()))
		share, _ := bits.Div64(hi, lo, uint64(s.Unswept.Size()))
		guessed = size(share)
	}
	s.Occupied, s.guessed = s.Occupied+live-guessed, s.guessed-guessed
	if s.Unswept.Lo, s.sweptAhead = piece.Hi, false; s.Unswept.Size() == 0 {
		s.endSweep()
	}
	return gaps
}

// dropDeadStarts also gives each retained object its first mark.
func (s *Swept) dropDeadStarts(piece Range) {
	starts, marks := s.starts.Words(piece), s.marks.Words(piece)
	last := len(marks) - 1
	// Objects that have come above the end may share its word.
	newer := starts[last] &^ Mask(object.AlignDown(piece.Hi-1, BitmapSpan), piece.Hi)
	for i := range marks {
		second := marks[i] >> 1
		if starts[i]>>63 != 0 {
			second |= *s.marks.Word(piece.Lo + size(i+1)*BitmapSpan) << 63
		}
		if starts[i] &= second; starts[i]&^marks[i] != 0 {
			marks[i] |= starts[i]
		}
	}
	starts[last] |= newer
}

func (s *Swept) endSweep() {
	gap := Range{Lo: s.gapFrom, Hi: s.Unswept.Hi}
	if gap.Hi == s.Top {
		// Top comes down as far as the last withheld deck.
		s.Top = min(max(gap.Lo, s.withheldEnd()), gap.Hi)
		s.spoil(Range{Lo: s.Top, Hi: gap.Hi})
		gap.Hi = s.Top
	}
	s.addGap(gap)
	s.sweep = sweep{}
}
