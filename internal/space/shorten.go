package space

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// Shorten cuts the tail of obj down to n items, and gives back the pages that it no longer needs.
func (l *Large) Shorten(obj object.Ref, n int, cards Cards) {
	header := l.mem.Header(obj)
	*header = header.WithLength(n)
	left := l.fit(obj)
	clear(l.mem.Bytes(addr(obj)+header.Shape().UnpaddedSize(*header), left.Lo))
	clear(cards.Cards.Bytes(left.Lo>>CardShift, left.Hi>>CardShift))
	l.Release(left.Lo, left.Hi)
}

// CanCarve reports whether Carve could make n bytes of obj.
func (l *Large) CanCarve(obj object.Ref, n size) bool {
	return l.Contains(addr(obj)) && stubEnd(obj, *l.mem.Header(obj))+n <= l.From(addr(obj))[0].Hi
}

// stubEnd gives the end of the pages that obj needs with no tail.
func stubEnd(obj object.Ref, h object.Header) addr {
	return object.AlignUp(addr(obj)+h.WithLength(0).Size(), pageSize)
}

// Carve is Allocate within the tail of obj, which loses it. The new run is zeroed, but that it has the
// bytes of obj at the offsets of part, from its own offset at.
func (l *Large) Carve(obj object.Ref, n size, part Range, at size, cards Cards) Range {
	i, header := len(l.Runs)-len(l.From(addr(obj))), l.mem.Header(obj)
	old, kept := l.Runs[i], stubEnd(obj, *header)
	run := Run{Range: Range{Lo: kept, Hi: kept + object.AlignUp(n, pageSize)}, Occupied: n}
	copy(l.mem.Bytes(run.Lo+at, run.Hi), l.mem.Bytes(old.Lo+part.Lo, old.Lo+part.Hi))
	clear(l.mem.Bytes(run.Lo, run.Lo+at))
	clear(l.mem.Bytes(run.Lo+at+part.Size(), run.Hi))
	clear(cards.Cards.Bytes(run.Hi>>CardShift, old.Hi>>CardShift))
	l.Release(run.Hi, old.Hi)
	l.leaveStub(obj)
	l.Runs = slices.Insert(l.Runs, i+1, run)
	l.count(run)
	return run.Range
}
