package gc

import "slices"

const pageLength = 1 << 10

// paged is a list in Go memory that never copies more than one page to grow or shrink.
type paged[T any] struct {
	first []T
	rest  []*[pageLength]T
	len   int
}

func (p *paged[T]) at(i int) *T {
	if uint(i) < uint(len(p.first)) {
		return &p.first[i]
	}
	return &p.rest[i/pageLength-1][uint(i)%pageLength]
}

func (p *paged[T]) push(item T) {
	if p.len++; p.len <= pageLength {
		p.first = append(p.first, item)
		return
	}
	if p.len > (1+len(p.rest))*pageLength {
		p.rest = append(p.rest, new([pageLength]T))
	}
	*p.at(p.len - 1) = item
}

func (p *paged[T]) pop() T {
	last := *p.at(p.len - 1)
	p.truncate(p.len - 1)
	return last
}

// truncate keeps the first n items. The caller zeroes any other that holds a pointer.
func (p *paged[T]) truncate(n int) {
	pages := min(max(n-1, 0)/pageLength+1, len(p.rest)) // one to spare, lest it come and go
	clear(p.rest[pages:])
	p.first, p.rest, p.len = p.first[:min(n, pageLength)], p.rest[:pages], n
}

func (p *paged[T]) clone() paged[T] {
	c := paged[T]{first: slices.Clone(p.first), len: p.len}
	for _, page := range p.rest {
		c.rest = append(c.rest, new(*page))
	}
	return c
}
