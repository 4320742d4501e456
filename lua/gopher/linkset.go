package lua

import (
	"iter"
	"sync"
)

// linkSet finds links by their identities. Those count up, so most have a place of their own, and need no map.
type linkSet struct {
	placed *placedLinks
	others map[identity]*link
	len    int
	most   int // that others has had room for
}

type placedLinks [128]*link

// spareLinks has empty ones, from closed states.
var spareLinks = sync.Pool{New: func() any { return new(placedLinks) }}

func (s *linkSet) place(id identity) **link { return &s.placed[id%identity(len(s.placed))] }

func (s *linkSet) find(id identity) *link {
	if l := *s.place(id); l != nil && l.id == id {
		return l
	}
	return s.others[id]
}

// add gives the place to the newer link.
func (s *linkSet) add(l *link) {
	if older := *s.place(l.id); older != nil {
		if s.others == nil {
			s.others = map[identity]*link{}
		}
		s.others[older.id] = older
	}
	*s.place(l.id) = l
	s.len++
}

func (s *linkSet) remove(l *link) {
	if at := s.place(l.id); *at == l {
		*at = nil
	} else if s.others[l.id] == l {
		delete(s.others, l.id)
	} else {
		return
	}
	s.len--
}

func (s *linkSet) all() iter.Seq[*link] {
	return func(yield func(*link) bool) {
		for _, l := range s.placed {
			if l != nil && !yield(l) {
				return
			}
		}
		for _, l := range s.others {
			if !yield(l) {
				return
			}
		}
	}
}

// clear keeps the room, unless most of it was unused.
func (s *linkSet) clear() {
	if s.most = max(s.most, s.len); s.len < s.most/4 {
		s.others, s.most = nil, 0
	}
	clear(s.placed[:])
	clear(s.others)
	s.len = 0
}

func (s *linkSet) retire() {
	clear(s.placed[:])
	spareLinks.Put(s.placed)
}
