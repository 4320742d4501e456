package space

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// Vector is a list of words. It grows by copying up to one segment, and then by further segments.
type Vector struct {
	first    addr
	rest     []addr
	Len, Cap int
}

// Clone gives the same vector, for a copy of its heap.
func (v Vector) Clone() Vector {
	v.rest = slices.Clone(v.rest)
	return v
}

// Move follows v's segments to where forward says that they are going.
func (v *Vector) Move(forward func(addr) addr) {
	v.first = forward(v.first)
	for i, start := range v.rest {
		v.rest[i] = forward(start)
	}
}

// Word points to word i, which must be below the capacity.
func (s *Spaces) Word(v *Vector, i int) *uint64 {
	start := v.first
	if i >= SegmentWords {
		start = v.rest[i/SegmentWords-1]
	}
	return s.Memory.Word(start + size(i)%SegmentWords*object.Word)
}

// Append adds a word, for which there must be capacity.
func (s *Spaces) Append(v *Vector, word uint64) {
	*s.Word(v, v.Len) = word
	v.Len++
}

// Growth gives the words that the next Grow takes.
func (v *Vector) Growth() int { return min(RoundSegment(v.Cap+v.Cap/2+1), SegmentWords) }

// Grow raises the capacity by one step.
func (s *Spaces) Grow(v *Vector) bool {
	n := v.Growth()
	added, ok := s.NewSegment(n)
	switch {
	case !ok:
	case v.Cap >= SegmentWords:
		v.rest, v.Cap = append(v.rest, added.Lo), v.Cap+n
	default:
		copy(s.Memory.Words(added.Lo, added.Hi), s.Memory.Words(v.first, v.first+size(v.Len)*object.Word))
		s.Shorten(v, 0)
		v.first, v.Cap = added.Lo, n
	}
	return ok
}

// Shorten frees room beyond the first n words, from one segment at most. It reports whether it did.
func (s *Spaces) Shorten(v *Vector, n int) bool {
	switch last := len(v.rest) - 1; {
	case last >= 0 && n <= v.Cap-SegmentWords:
		s.FreeSegment(v.rest[last])
		v.rest, v.Cap = v.rest[:last], v.Cap-SegmentWords
	case last < 0 && RoundSegment(n) < v.Cap:
		s.shortenSegment(v.first, n)
		v.Cap = RoundSegment(n)
	default:
		return false
	}
	return true
}

// DropFront removes up to n words from the front, as far as that is cheap, and gives how many.
func (s *Spaces) DropFront(v *Vector, n int) (dropped int) {
	if v.Len-n <= min(n, SegmentWords) {
		for i := n; i < v.Len; i++ {
			*s.Word(v, i-n) = *s.Word(v, i)
		}
		v.Len -= n
		return n
	}
	for ; n-dropped >= SegmentWords; dropped += SegmentWords {
		spent := v.first
		v.first = v.rest[0]
		v.rest[copy(v.rest, v.rest[1:])] = spent
	}
	v.Len -= dropped
	return dropped
}
