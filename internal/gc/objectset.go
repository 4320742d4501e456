package gc

import "github.com/tenure/tenure/internal/object"

// setPage is how much of the heap one page of an ObjectSet covers.
const setPage = 2 << 20

// ObjectSet is a bitmap in Go memory, with pages only where it has members. The zero value is empty.
type ObjectSet struct {
	pages []*[setPage / object.MinSize / 64]uint64
}

func placeInSet(obj ref) (page, index int, bit uint64) {
	n := obj % setPage / object.MinSize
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
		s.pages[page] = new([setPage / object.MinSize / 64]uint64)
	}
	bits := &s.pages[page][i]
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}
