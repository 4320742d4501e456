package graph

import "math"

// Samples are taken to stand for at most this many times the bytes that they were weighted for. If there
// are more, those were never tracked.
const maxStretch = 3

// lineTally finds the line that allocated the most of some objects.
type lineTally struct {
	g      *Graph
	lineOf []int // by site: a position in lines, where 0 is unknown
	lines  []string
	byLine []sampled
	used   []int
	all    sampled
	bytes  float64
}

// sampled is the bytes of tracked objects, and the bytes of others that they stand for.
type sampled struct{ own, others float64 }

func newLineTally(g *Graph) lineTally {
	t := lineTally{g: g, lineOf: make([]int, len(g.Sites)), lines: []string{""}}
	known := map[string]int{"": 0}
	for id, site := range g.Sites {
		at := site.Location()
		if _, ok := known[at]; !ok {
			known[at], t.lines = len(t.lines), append(t.lines, at)
		}
		t.lineOf[id] = known[at]
	}
	t.byLine = make([]sampled, len(t.lines))
	return t
}

func (t *lineTally) add(n Node) {
	size, site := float64(t.g.Size(n)), t.g.SiteOf(n)
	if t.bytes += size; site == 0 || size == 0 {
		return
	}
	others := size * (t.g.StandsFor(n) - 1)
	t.all = sampled{t.all.own + size, t.all.others + others}
	if line := t.lineOf[site]; line != 0 {
		sum := &t.byLine[line]
		if sum.own == 0 {
			t.used = append(t.used, line)
		}
		*sum = sampled{sum.own + size, sum.others + others}
	}
}

// take fills in c's line, and starts anew. The bytes that are not tracked are known exactly, and are
// shared out among the samples, those without a line too.
func (t *lineTally) take(c *contents) {
	stretch := min(maxStretch, (t.bytes-t.all.own)/max(t.all.others, math.SmallestNonzeroFloat32))
	for _, line := range t.used {
		bytes := t.byLine[line].own + stretch*t.byLine[line].others
		if c.ofLines += bytes; bytes > c.ofLine {
			c.location, c.ofLine = t.lines[line], bytes
		}
		t.byLine[line] = sampled{}
	}
	c.allocated = t.bytes
	t.used, t.all, t.bytes = t.used[:0], sampled{}, 0
}
