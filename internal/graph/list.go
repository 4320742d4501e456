package graph

import "github.com/tenure/tenure/stats"

// A chain is a list if a step recurs in it this often.
const minLinks = 4

// listHead reports whether the weight under top drains away along a linked list, and gives the list's
// first link. A chain that only leads to something heavy is no such list.
func (a *Analysis) listHead(top Node) (Node, bool) {
	if head, ok := a.firstRecurrence(top, minLinks, func(l Label) Label {
		if l.Kind() == Index || l.Kind() == Key {
			return Label(Key) << kindShift
		}
		return l
	}); ok {
		return head, true
	}
	// Its links may each have a name of their own.
	return a.firstRecurrence(top, 8*minLinks, func(l Label) Label { return l &^ payloadMask })
}

// firstRecurrence looks along the heavy chain from top for a step that is taken often while the bulk of
// the weight is left behind, and gives the node from which the earliest such step starts.
func (a *Analysis) firstRecurrence(top Node, often int, class func(Label) Label) (Node, bool) {
	type link struct {
		typ   TypeID
		label Label
	}
	type run struct {
		from        Node
		label       Label
		times       int
		first, last stats.Bytes
	}
	const mostRuns = 1024
	var runs []run
	runOf := map[link]int{}
	for from, n := top, a.next(top); n != Root; from, n = n, a.next(n) {
		label := a.arrival(n)
		if label.Kind() == Hidden {
			continue
		}
		l := link{a.TypeOf(n), class(label)}
		i, ok := runOf[l]
		if !ok {
			if len(runs) == mostRuns {
				continue
			}
			i, runOf[l], runs = len(runs), len(runs), append(runs, run{from: from, label: label, first: a.weight(n)})
		}
		runs[i].times++
		runs[i].last = a.weight(n)
	}
	for _, r := range runs {
		if r.times >= often && !isBulk(r.last, r.first) {
			for r.from != top && a.arrival(r.from) == r.label { // earlier links may be of another type
				r.from = a.previous(r.from)
			}
			return r.from, true
		}
	}
	return Root, false
}
