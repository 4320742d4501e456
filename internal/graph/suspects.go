package graph

import (
	"fmt"

	"github.com/tenure/tenure/stats"
)

// Suspect is a place where memory accumulates. No two suspects of one analysis overlap.
type Suspect struct {
	// RetainedBytes would come free with the suspect, once it has no holder.
	RetainedBytes stats.Bytes `json:"retained_bytes"`
	Share         float64     `json:"share"` // of the reachable bytes, 0 to 1
	Objects       int64       `json:"objects"`
	Path          string      `json:"path"`
	// Holder is the end of Path, from its last variable on.
	Holder string `json:"holder"`
	// HolderCount counts the holders that have this path, such as handles or recursive calls.
	HolderCount int `json:"holder_count"`
	// AlsoHeldBy is another path to these objects, if dropping the holder would not free most of them.
	AlsoHeldBy string `json:"also_held_by,omitempty"`
	LinkedList bool   `json:"linked_list,omitempty"`
	// Type has most of the bytes, in TypeObjects objects.
	Type        string `json:"type"`
	TypeObjects int64  `json:"type_objects"`
	// Location is the line that allocated most of the bytes, if any is known.
	Location string `json:"location"`
}

// String says it in a sentence.
func (s Suspect) String() string {
	text := fmt.Sprintf("%v (%.0f%%) is held by %s", s.RetainedBytes, 100*s.Share, s.Holder)
	if s.HolderCount > 1 {
		text += fmt.Sprintf(" and %s more like it", Grouped(int64(s.HolderCount-1)))
	}
	text += ": " + Quantity(s.TypeObjects, s.Type)
	if s.LinkedList {
		text += " in a linked list"
	}
	if s.Location != "" {
		text += ", allocated at " + s.Location
	}
	return text
}

func (a *Analysis) findSuspects(share float64, most int) []Suspect {
	suspects := []Suspect{}
	for _, h := range a.findHoards(share, most) {
		top := h.tops[0]
		s := Suspect{
			RetainedBytes: h.Bytes, Share: float64(h.Bytes) / float64(max(1, a.Reachable.Bytes)), Objects: h.Objects,
			Path: a.Path(top), Holder: a.holder(top), LinkedList: h.isList,
			Type: Printable(a.Types[h.typ].Name), TypeObjects: h.ofType, Location: Printable(h.location),
		}
		for _, other := range h.tops {
			if a.areAlike(other, top) {
				s.HolderCount++
			}
		}
		if h.shared {
			s.AlsoHeldBy = a.otherHolder(h)
		}
		suspects = append(suspects, s)
	}
	return suspects
}

// otherHolder gives the path of the outside object that refers to the most of a shared hoard.
func (a *Analysis) otherHolder(h hoard) string {
	inside := a.job.set(a.Len())
	defer a.job.release(&inside.words)
	for _, top := range h.tops {
		if !a.areAlike(top, h.tops[0]) {
			return a.Path(top)
		}
		a.walkRouted(top, inside.add)
	}
	var best edge
	var most stats.Bytes
	var spread bool
	for n := range a.Len() {
		a.job.tick()
		if inside.has(n) || !a.reaches(n) {
			continue
		}
		var sum, largest stats.Bytes
		var heaviest edge
		for e, end := a.edges(n); e < end; e++ {
			if kind := a.label(e).Kind(); kind == Passing || kind == Temporary {
				continue
			}
			if to := a.held(e); to != Root && inside.has(to) && !a.repeatsRoute(n, e, to) && !a.isTop(h, to) {
				if sum = min(sum+a.weight(to), maxBytes); a.weight(to) > largest {
					heaviest, largest = e, a.weight(to)
				}
			}
		}
		if sum > most {
			best, most, spread = heaviest, sum, n != Root && !isBulk(largest, sum)
		}
	}
	if best == 0 {
		return ""
	}
	steps := a.steps(a.source(best))
	if name := a.Name(a.label(best)); !spread && name.Kind != Hidden {
		steps = append(steps, step{Name: name, times: 1})
	}
	return write(fold(steps))
}

// isTop reports whether n is the hoard's only top, to which another reference is a mere alias.
func (a *Analysis) isTop(h hoard, n Node) bool { return len(h.tops) == 1 && h.tops[0] == n }

// repeatsRoute reports whether e is the reference that the route to a node ends in, or a copy of it.
func (a *Analysis) repeatsRoute(from Node, e edge, to Node) bool {
	return a.label(e) == a.arrival(to) && a.previous(to) == from
}
