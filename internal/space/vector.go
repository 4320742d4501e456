package space

import "github.com/tenure/tenure/internal/object"

// Vector is a list of words in pages of the large-object space. The collector keeps its tables in
// vectors because a guest controls their size, and Go would free their old copies too late.
type Vector struct {
	start    addr
	Len, Cap int
}

// Words lends the words in use.
func (s *Spaces) Words(v *Vector) []uint64 {
	return s.Memory.Words(v.start, v.start+size(v.Len)*object.Word)
}

// Word points to word i, which must be below the capacity.
func (s *Spaces) Word(v *Vector, i int) *uint64 { return s.Memory.Word(v.start + size(i)*object.Word) }

// Append adds a word, for which there must be capacity.
func (s *Spaces) Append(v *Vector, word uint64) {
	*s.Word(v, v.Len) = word
	v.Len++
}

// NewVector makes an empty, zeroed vector with a capacity of at least n.
func (s *Spaces) NewVector(n int) (Vector, bool) {
	run, ok := s.Large.Allocate(size(n)*object.Word, false)
	return Vector{start: run.Lo, Cap: int(run.Size() / object.Word)}, ok
}

// Grow raises the capacity to at least n.
func (s *Spaces) Grow(v *Vector, n int) bool {
	grown, ok := s.NewVector(n)
	if ok {
		grown.Len = v.Len
		copy(s.Words(&grown), s.Words(v))
		s.Shorten(v, 0)
		*v = grown
	}
	return ok
}

// Shorten frees the pages beyond the first n words.
func (s *Spaces) Shorten(v *Vector, n int) {
	if kept := int(object.AlignUp(size(n)*object.Word, pageSize) / object.Word); kept < v.Cap {
		s.Large.shortenVector(v.start, size(n)*object.Word)
		v.Cap = kept
	}
}
