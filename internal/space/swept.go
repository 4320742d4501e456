package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Swept is the tenured space or the code space: objects and gaps up to Top, and untouched room above
// it. The first two words of each listed gap are committed; the rest may be holes.
type Swept struct {
	Region
	starts, marks Bitmap
	free          freeLists
	decks         []deckState // from Lo; those past its end are zero

	Top      addr
	Occupied size // in part a guess, during a sweep
	sweep
}

type deckState struct {
	gaps     uint32 // bytes, below Top
	withheld bool   // its gaps stay off the lists until Reopen
}

func (s *Swept) deckAt(a addr) *deckState {
	i := int((a - s.Lo) >> DeckShift)
	for i >= len(s.decks) {
		s.decks = append(s.decks, deckState{})
	}
	return &s.decks[i]
}

// inDeck gives the part of r that lies in its first deck.
func inDeck(r Range) Range { return Range{Lo: r.Lo, Hi: min(r.Hi, r.Lo|(DeckSize-1)+1)} }

func (s *Swept) countGap(gap Range) {
	for ; gap.Lo < gap.Hi; gap.Lo = inDeck(gap).Hi {
		s.deckAt(gap.Lo).gaps += uint32(inDeck(gap).Size())
	}
}

func (s *Swept) countFilled(run Range) {
	for ; run.Lo < run.Hi; run.Lo = inDeck(run).Hi {
		d := s.deckAt(run.Lo)
		d.gaps -= min(d.gaps, uint32(inDeck(run).Size())) // a copy of a heap starts with none counted
	}
}

// Claim takes a run of at least need bytes and at most want. Its contents are rubbish.
func (s *Swept) Claim(need, want size) (Range, bool) {
	run, ok := s.claimListed(need, want)
	if !ok && s.IsSweeping() && !s.sweptAhead {
		s.sweepFor(need, sweepAhead)
		run, ok = s.claimListed(need, want)
		s.sweptAhead = !ok
	}
	if !ok {
		run, ok = s.claimTop(need, want)
	}
	for !ok && s.IsSweeping() {
		s.sweepFor(need, s.Unswept.Size())
		if run, ok = s.claimListed(need, want); !ok {
			run, ok = s.claimTop(need, want)
		}
	}
	s.Occupied += run.Size()
	return run, ok
}

func (s *Swept) claimListed(need, want size) (Range, bool) {
	block, ok := s.free.pop(s.mem, need)
	if !ok {
		return Range{}, false
	}
	run, ok := s.commitRun(block, need, want)
	if !ok {
		s.free.push(s.mem, block)
		return Range{}, false
	}
	s.free.push(s.mem, Range{Lo: run.Hi, Hi: block.Hi})
	s.countFilled(run)
	return run, true
}

func (s *Swept) claimTop(need, want size) (Range, bool) {
	room := Range{Lo: s.Top, Hi: s.Hi - object.MinSize}
	if room.Lo+need > room.Hi {
		s.account.Struck = stats.BoundLimit
		return Range{}, false
	}
	run, ok := s.commitRun(room, need, want)
	if ok {
		s.Top = run.Hi
	}
	return run, ok
}

// commitRun commits the start of room. A gap may come to start where the run ends, so its two words
// are committed too.
func (s *Swept) commitRun(room Range, need, want size) (Range, bool) {
	for _, n := range [...]size{min(want, room.Size()), need} {
		if s.Commit(room.Lo, room.Lo+n+object.MinSize) {
			return Range{Lo: room.Lo, Hi: room.Lo + n}, true
		}
	}
	return Range{}, false
}

// Unclaim takes back the unused end of a run.
func (s *Swept) Unclaim(rest Range) {
	s.Occupied -= rest.Size()
	if rest.Hi == s.Top {
		s.Top = rest.Lo
		return
	}
	s.free.push(s.mem, rest)
	s.countGap(rest)
}

// addGap counts a new gap, and lists it but for the parts in withheld decks.
func (s *Swept) addGap(gap Range) {
	s.spoil(gap)
	listed := Range{Lo: gap.Lo, Hi: gap.Lo}
	for ; gap.Lo < gap.Hi; gap.Lo = listed.Hi {
		part, d := inDeck(gap), s.deckAt(gap.Lo)
		if d.gaps += uint32(part.Size()); d.withheld {
			s.list(listed)
			listed.Lo = part.Hi
		}
		listed.Hi = part.Hi
	}
	s.list(listed)
}

// list leaves a gap for the next sweep if its first words are in a hole that does not fit.
func (s *Swept) list(gap Range) {
	if gap.Size() >= object.MinSize && (!s.HasHoles() || s.Commit(gap.Lo, gap.Lo+object.MinSize)) {
		s.free.push(s.mem, gap)
	}
}

// Filled gives the range that can hold objects.
func (s *Swept) Filled() Range { return Range{Lo: s.Lo, Hi: s.Top} }

// LastPageRoom gives the room above Top in its page, which is committed and cannot go back.
func (s *Swept) LastPageRoom() size { return object.AlignUp(s.Top, pageSize) - s.Top }

// Gaps gives the free bytes below Top.
func (s *Swept) Gaps() size { return less(s.Top-s.Lo, s.Occupied) }

// Crumbs gives the bytes of the gaps that are too small to be of use to every object or to give back.
func (s *Swept) Crumbs() size { return less(s.Gaps(), s.free.wide) }

// Empty forgets all objects and gaps, for Append to rebuild the space.
func (s *Swept) Empty() {
	s.free, s.decks, s.sweep, s.Top, s.Occupied = freeLists{}, s.decks[:0], sweep{}, s.Lo, 0
}

// Append records a run of objects at or above Top, and frees the gap before it.
func (s *Swept) Append(run Range) {
	s.addGap(Range{Lo: s.Top, Hi: run.Lo})
	s.Top = run.Hi
	s.Occupied += run.Size()
}

func (s *Swept) spoil(r Range) {
	if object.Checked && !s.HasHoles() {
		s.mem.Spoil(r.Lo, r.Hi)
	}
}

// EachFree visits the listed free blocks.
func (s *Swept) EachFree(visit func(Range)) { s.free.each(s.mem, visit) }

// Room describes the space. The committed room above Top counts as one free block.
func (s *Swept) Room() stats.OldRoom {
	room := stats.OldRoom{
		Size:        stats.Bytes(s.High - s.Lo),
		Occupied:    stats.Bytes(s.Occupied),
		LargestFree: stats.Bytes(max(s.free.largest(s.mem), less(s.High, s.Top))),
		FreeBlocks:  s.free.blocks,
	}
	room.Free = room.Size - room.Occupied
	if s.High > s.Top {
		room.FreeBlocks++
	}
	return room
}

func less(a, b size) size { return a - min(a, b) }
