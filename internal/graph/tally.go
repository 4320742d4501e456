package graph

import (
	"slices"

	"github.com/tenure/tenure/stats"
)

// origin is where most of some objects' bytes came from.
type origin struct {
	typ      TypeID
	location string
}

// contents sums up a set of objects.
type contents struct {
	Count
	origin
	ofType int64 // how many have the origin's type
}

// tally adds objects up into contents.
type tally struct {
	a         *Analysis
	hasParts  bool
	parts     []Node
	total     Count
	byType    []Count
	types     []TypeID // those in use, in the order of meeting
	lineOf    []int    // by site: a position in lines, where 0 is unknown
	lines     []string
	byLine    []estimate
	usedLines []int
}

func newTally(a *Analysis) *tally {
	g := a.Graph
	t := &tally{a: a, hasParts: slices.ContainsFunc(g.Types, func(t Type) bool { return t.Part }), byType: make([]Count, len(g.Types)), lineOf: make([]int, len(g.Sites)), lines: []string{""}}
	known := map[string]int{"": 0}
	for id, site := range g.Sites {
		at := site.Location()
		if _, ok := known[at]; !ok {
			known[at], t.lines = len(t.lines), append(t.lines, at)
		}
		t.lineOf[id] = known[at]
	}
	t.byLine = make([]estimate, len(t.lines))
	return t
}

func (t *tally) add(n Node) {
	count, typ := t.a.count(n), t.a.TypeOf(n)
	if count == (Count{}) {
		return
	}
	t.total.Add(count)
	if t.byType[typ] == (Count{}) {
		t.types = append(t.types, typ)
	}
	t.byType[typ].Add(Count{1, t.withParts(n)})
	if line := t.lineOf[t.a.SiteOf(n)]; line != 0 {
		if t.byLine[line].objects == 0 {
			t.usedLines = append(t.usedLines, line)
		}
		t.byLine[line].add(t.a.Graph, n)
	}
}

// withParts gives the bytes of an object and its parts, and none for a part.
func (t *tally) withParts(n Node) (bytes stats.Bytes) {
	if !t.hasParts {
		return t.a.Size(n)
	} else if t.a.isOfPartType(n) {
		return 0
	}
	for t.parts = append(t.parts, n); len(t.parts) > 0; {
		n, t.parts = t.parts[len(t.parts)-1], t.parts[:len(t.parts)-1]
		bytes += t.a.Size(n)
		for c := range t.a.routedFrom(t.a.Graph, n) {
			if t.a.isOfPartType(c) {
				t.parts = append(t.parts, c)
			}
		}
	}
	return bytes
}

// take gives the sum, and starts anew.
func (t *tally) take() contents {
	c := contents{Count: t.total}
	var ofType Count
	for _, typ := range t.types {
		if ofType.Objects == 0 || t.byType[typ].Bytes > ofType.Bytes {
			c.typ, ofType = typ, t.byType[typ]
		}
		t.byType[typ] = Count{}
	}
	c.ofType = ofType.Objects
	var most float64
	for _, line := range t.usedLines {
		if t.byLine[line].bytes > most {
			c.location, most = t.lines[line], t.byLine[line].bytes
		}
		t.byLine[line] = estimate{}
	}
	t.total, t.types, t.usedLines = Count{}, t.types[:0], t.usedLines[:0]
	return c
}
