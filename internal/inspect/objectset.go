package inspect

import "math/bits"

// One page of an ObjectSet covers 1 MiB of the heap, and one directory 1 GiB.
const (
	setPageShift  = 20
	setFanShift   = 10
	setFan        = 1 << setFanShift
	setPageLength = 1 << setPageShift / word / 64
)

type (
	setPage      [setPageLength]uint64
	setDirectory [setFan]*setPage
)

// ObjectSet is a bitmap in Go memory, with pages only where it has members. The zero value is empty.
type ObjectSet struct{ directories [setFan]*setDirectory }

// wordOf points to the word that has the bit for obj, if its page exists.
func (s *ObjectSet) wordOf(obj ref) *uint64 {
	if directory := s.directories[obj>>(setPageShift+setFanShift)%setFan]; directory != nil {
		if page := directory[obj>>setPageShift%setFan]; page != nil {
			return &page[obj/word/64%setPageLength]
		}
	}
	return nil
}

func bitOf(obj ref) uint64 { return 1 << (obj / word % 64) }

// Has reports whether obj is in the set.
func (s *ObjectSet) Has(obj ref) bool {
	members := s.wordOf(obj)
	return members != nil && *members&bitOf(obj) != 0
}

// Add adds obj, and reports whether it is new.
func (s *ObjectSet) Add(obj ref) bool {
	members := s.wordOf(obj)
	if members == nil {
		directory := &s.directories[obj>>(setPageShift+setFanShift)]
		if *directory == nil {
			*directory = new(setDirectory)
		}
		(*directory)[obj>>setPageShift%setFan] = new(setPage)
		members = s.wordOf(obj)
	}
	isNew := *members&bitOf(obj) == 0
	*members |= bitOf(obj)
	return isNew
}

// Each visits the members in order of address.
func (s *ObjectSet) Each(visit func(ref)) {
	s.EachBatch(func(batch []ref) {
		for _, obj := range batch {
			visit(obj)
		}
	})
}

// batchLength is more than the members that one word can have.
const batchLength = 256

// EachBatch is Each for some members at a time, which it lends.
func (s *ObjectSet) EachBatch(visit func([]ref)) {
	batch := new([batchLength]ref)
	for i, directory := range &s.directories {
		if directory == nil {
			continue
		}
		for j, page := range directory {
			if page != nil {
				page.each(ref(i<<setFanShift+j)<<setPageShift, batch, visit)
			}
		}
	}
}

func (p *setPage) each(start ref, batch *[batchLength]ref, visit func([]ref)) {
	n := uint(0)
	for i, members := range p {
		for ; members != 0; members &= members - 1 {
			batch[n%batchLength], n = start+ref(i*64+bits.TrailingZeros64(members))*word, n+1
		}
		if n > batchLength-64 {
			visit(batch[:n])
			n = 0
		}
	}
	visit(batch[:n])
}
