package space

import (
	"github.com/tenure/tenure/internal/object"
)

// A deck of tenured can be emptied while the threads go on in between: it is withheld before the sweep
// reaches it, its objects are copied out and vacated, and it is reopened.

// GapsIn gives the free bytes below Top in the deck at a.
func (s *Swept) GapsIn(a addr) size { return size(s.deckAt(a).gaps) }

// Withhold keeps new objects out of the deck at a, just after BeginSweep. It raises Top over the deck,
// or reports that it cannot.
func (s *Swept) Withhold(a addr) bool {
	if end := a + DeckSize; end > s.Top {
		if a > s.Top || end+object.MinSize > s.Hi || !s.Commit(s.Top, end+object.MinSize) {
			return false
		}
		s.Top, s.Unswept.Hi = end, end
	}
	s.deckAt(a).withheld = true
	return true
}

func (s *Swept) withheldEnd() addr {
	n := len(s.decks)
	for n > 0 && !s.decks[n-1].withheld {
		n--
	}
	return s.Lo + size(n)*DeckSize
}

// Vacate frees what an object that started in a withheld deck has left. Its start bit is gone already.
func (s *Swept) Vacate(left Range) {
	s.Occupied -= left.Size()
	s.addGap(left)
}

// Reopen lists the gaps of the withheld deck at a. The objects that start before it end at from.
func (s *Swept) Reopen(a, from addr) {
	s.deckAt(a).withheld = false
	for end := a + DeckSize; from < end; {
		next := s.starts.Next(from, end)
		gap := Range{Lo: from, Hi: next}
		if from == a && next > a {
			gap.Lo = s.free.takeEndingAt(s.mem, a)
		}
		if s.list(gap); next == end {
			return
		}
		from = next + s.mem.Header(object.Ref(next)).Size()
	}
}
