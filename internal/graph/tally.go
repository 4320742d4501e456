package graph

import (
	"cmp"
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
	// application is the type that most of them belong to, or 0, and ofApplication counts its objects.
	application   TypeID
	ofApplication int64
	loose         Loose
	// The bytes that the origin's line made, that any known line did, and that a line could have.
	ofLine, ofLines, allocated float64
}

// join adds contents of the same origin.
func (c *contents) join(other contents) {
	c.Add(other.Count)
	if c.ofType += other.ofType; c.application == other.application {
		c.ofApplication += other.ofApplication
	}
	c.loose = Loose{c.loose.Soft + other.loose.Soft, c.loose.Finalizable + other.loose.Finalizable}
	c.ofLine, c.ofLines, c.allocated = c.ofLine+other.ofLine, c.ofLines+other.ofLines, c.allocated+other.allocated
}

// belongTo notes some objects of a type that hold c, if it is the first of the application's own.
func (c *contents) belongTo(g *Graph, t TypeID, objects int) {
	if g.Types[t].Application && c.application == 0 && !g.Types[c.typ].Application {
		c.application, c.ofApplication = t, int64(objects)
	}
}

// tally adds objects up into contents.
type tally struct {
	a        *Analysis
	hasParts bool
	parts    []Node
	total    Count
	loose    Loose
	byType   []typeSum
	types    []TypeID // those in use, in the order of meeting
	lines    lineTally
}

type typeSum struct {
	Count
	weight stats.Bytes // only of an Application type
}

func newTally(a *Analysis) *tally {
	return &tally{
		a: a, hasParts: slices.ContainsFunc(a.Types, func(t Type) bool { return t.Part }),
		byType: make([]typeSum, len(a.Types)), lines: newLineTally(a.Graph),
	}
}

func (t *tally) add(n Node) {
	count, typ := t.a.count(n), t.a.countedAs(n)
	if count == (Count{}) {
		return
	}
	t.total.Add(count)
	t.loose.add(t.a.Graph, n)
	sum := &t.byType[typ]
	if sum.Objects == 0 {
		t.types = append(t.types, typ)
	}
	if sum.Add(Count{1, t.withParts(n)}); t.a.Types[typ].Application {
		sum.weight = min(sum.weight+t.a.weight(n), maxBytes)
	}
	if count.Objects > 0 {
		t.lines.add(n)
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
	c := contents{Count: t.total, loose: t.loose}
	var most, owner typeSum
	var ownerType TypeID
	for _, typ := range t.types {
		sum := t.byType[typ]
		if most.Objects == 0 || sum.Bytes > most.Bytes {
			c.typ, most = typ, sum
		}
		// Of the types that lead to a good part of the bytes, the most numerous, and then the innermost.
		if sum.weight > c.Bytes/4 && cmp.Or(cmp.Compare(sum.Objects, owner.Objects), cmp.Compare(owner.weight, sum.weight)) > 0 {
			ownerType, owner = typ, sum
		}
		t.byType[typ] = typeSum{}
	}
	c.ofType = most.Objects
	c.belongTo(t.a.Graph, ownerType, int(owner.Objects))
	t.lines.take(&c)
	t.total, t.loose, t.types = Count{}, Loose{}, t.types[:0]
	return c
}
