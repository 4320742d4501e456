package gc

import "math/bits"

// setPage is how much of the heap one page of an ObjectSet covers.
const setPage = 1 << 20

// ObjectSet is a bitmap in Go memory, with pages only where it has members. The zero value is empty.
type ObjectSet struct {
	pages []*[setPage / word / 64]uint64
}

func placeInSet(obj ref) (page, index int, bit uint64) {
	n := obj % setPage / word
	return int(obj / setPage), int(n / 64), 1 << (n % 64)
}

// Has reports whether obj is in the set.
func (s *ObjectSet) Has(obj ref) bool {
	page, i, bit := placeInSet(obj)
	return page < len(s.pages) && s.pages[page] != nil && s.pages[page][i]&bit != 0
}

// Add adds obj, and reports whether it is new.
func (s *ObjectSet) Add(obj ref) bool {
	page, i, bit := placeInSet(obj)
	for len(s.pages) <= page {
		s.pages = append(s.pages, nil)
	}
	if s.pages[page] == nil {
		s.pages[page] = new([setPage / word / 64]uint64)
	}
	members := &s.pages[page][i]
	isNew := *members&bit == 0
	*members |= bit
	return isNew
}

// each visits the members in order of address. visit may add more, which it may or may not meet.
func (s *ObjectSet) each(visit func(ref)) {
	for page := 0; page < len(s.pages); page++ {
		if s.pages[page] == nil {
			continue
		}
		for i := range s.pages[page] {
			for members := s.pages[page][i]; members != 0; members &= members - 1 {
				visit(ref(page*setPage + (i*64+bits.TrailingZeros64(members))*word))
			}
		}
	}
}
