package space

import "github.com/tenure/tenure/internal/object"

// Shorten cuts the tail of obj down to n items, and gives back the pages that it no longer needs.
func (l *Large) Shorten(obj object.Ref, n int, cards Cards) {
	run, header := &l.From(addr(obj))[0], l.mem.Header(obj)
	*header = header.WithLength(n)
	end := object.AlignUp(run.Lo+header.Size(), pageSize)
	clear(l.mem.Bytes(run.Lo+header.Size(), end))
	clear(cards.Cards.Bytes(end>>CardShift, run.Hi>>CardShift))
	l.Release(end, run.Hi)
	l.Occupied -= run.Occupied - header.Size()
	l.ObjectPages -= run.Hi - end
	run.Hi, run.Occupied, l.rover = end, header.Size(), 0
}
