package graph

import (
	"fmt"

	"github.com/tenure/tenure/stats"
)

// Holding is what any heap's suspect has. explain.Suspect has the same fields, and describes them.
type Holding struct {
	RetainedBytes stats.Bytes `json:"retained_bytes"`
	Share         float64     `json:"share"`
	Objects       int64       `json:"objects"`
	Path          string      `json:"path"`
	Holder        string      `json:"holder"`
	HolderCount   int         `json:"holder_count"`
	AlsoHeldBy    string      `json:"also_held_by,omitempty"`
	LinkedList    bool        `json:"linked_list,omitempty"`
	Type          string      `json:"type"`
	TypeObjects   int64       `json:"type_objects"`
	Location      string      `json:"location"`
	Line          string      `json:"line,omitempty"`
	LineShare     float64     `json:"line_share,omitempty"`
	// RequestedBytes marks a refused request, which holds nothing. Location made it HolderCount times.
	RequestedBytes stats.Bytes `json:"requested_bytes,omitempty"`
}

// Suspect is a place where memory accumulates, or a huge request that was refused. No two suspects of
// one analysis overlap.
type Suspect struct {
	Holding
	// ApplicationType is the program's own class that the objects of a library's Type belong to.
	ApplicationType    string `json:"application_type,omitempty"`
	ApplicationObjects int64  `json:"application_objects,omitempty"`
	// These are the parts of RetainedBytes that Loose describes.
	SoftBytes        stats.Bytes `json:"soft_bytes,omitempty"`
	FinalizableBytes stats.Bytes `json:"finalizable_bytes,omitempty"`
}

// A part with this much of a suspect's bytes is spoken of as all of it, and the remainder not at all.
const nearlyAll = 0.95

// String says it in a sentence.
func (s Suspect) String() string {
	if s.RequestedBytes > 0 {
		return s.request()
	}
	text := fmt.Sprintf("%v (%.0f%%) is held by %s: %s", s.RetainedBytes, 100*s.Share, AndOthers(s.Holder, s.HolderCount), s.Contents())
	if s.Line != "" {
		text += ", " + s.Attribution() + " " + s.Line
	}
	return text
}

// AndOthers marks a holder as a group, if there are several.
func AndOthers(holder string, count int) string {
	if count > 1 {
		return holder + " and " + Grouped(int64(count-1)) + " more like it"
	}
	return holder
}

func (s Suspect) request() string {
	text := s.RequestedBytes.String() + " was requested"
	if s.Location != "" {
		text += " at " + s.Location
	}
	if text += " and refused"; s.HolderCount > 1 {
		text += fmt.Sprintf(", the last of %s such requests", Grouped(int64(s.HolderCount)))
	}
	return text
}

// Contents says what the objects are, and how they are held.
func (s Suspect) Contents() string {
	text := Quantity(s.TypeObjects, s.Type)
	if s.LinkedList {
		text += " in a linked list"
	}
	if s.ApplicationType != "" {
		text += ", with " + Quantity(s.ApplicationObjects, s.ApplicationType)
	}
	return text + s.part(s.SoftBytes, "held through soft references") + s.part(s.FinalizableBytes, "waiting for finalization")
}

func (s Suspect) part(bytes stats.Bytes, how string) string {
	switch share := float64(bytes) / float64(max(1, s.RetainedBytes)); {
	case share >= nearlyAll:
		return ", " + how
	case share > 1-nearlyAll:
		return fmt.Sprintf(", %v of it %s", bytes, how)
	}
	return ""
}

// Attribution gives the words that go before Line.
func (s Suspect) Attribution() string {
	share := fmt.Sprintf("%.0f%%", 100*s.LineShare)
	if s.LineShare < 0.01 {
		share = "under 1%"
	}
	switch {
	case s.Location == "":
		return share + " of it known to be allocated at"
	case s.LineShare < nearlyAll:
		return share + " of it allocated at"
	}
	return "allocated at"
}

func (a *Analysis) findSuspects(share float64, most int) []Suspect {
	suspects := []Suspect{}
	for _, h := range a.findHoards(share, most) {
		suspects = append(suspects, a.suspect(h))
	}
	return suspects
}

func (a *Analysis) suspect(h hoard) Suspect {
	steps := a.groupSteps(h.tops)
	s := Suspect{SoftBytes: h.loose.Soft, FinalizableBytes: h.loose.Finalizable}
	s.Holding = Holding{
		RetainedBytes: h.Bytes, Share: float64(h.Bytes) / float64(max(1, a.Reachable.Bytes)), Objects: h.Objects,
		Path: write(fold(steps)), Holder: holderOf(steps), HolderCount: a.holders(h.tops), LinkedList: h.isList,
		Type: Printable(a.Types[h.typ].Name), TypeObjects: h.ofType,
	}
	if h.location != "" {
		s.Line, s.LineShare = Printable(h.location), min(1, h.ofLine/h.allocated)
	}
	if h.ofLine >= h.allocated-h.ofLines {
		s.Location = s.Line
	}
	if h.application != 0 {
		s.ApplicationType, s.ApplicationObjects = Printable(a.Types[h.application].Name), h.ofApplication
	}
	if len(h.sharers) > 0 {
		s.AlsoHeldBy = write(fold(a.groupSteps(h.sharers[0])))
	} else if h.shared || len(h.tops) > 1 {
		s.AlsoHeldBy = a.otherHolder(h)
	}
	return s
}

// holders counts the members of a group. The queue of finalizers is one holder, however long it is.
func (a *Analysis) holders(tops []Node) int {
	if len(tops) > 0 && a.arrival(tops[0]).Kind() == Final {
		return 1
	}
	return len(tops)
}

// otherHolder gives the path of the outside object that refers to the most of a shared hoard, or to
// the bulk of what a group holds.
func (a *Analysis) otherHolder(h hoard) string {
	inside := a.job.set(a.Len())
	defer a.job.release(&inside.words)
	for _, top := range h.tops {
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
	if best == 0 || !h.shared && !isBulk(most, h.Bytes) {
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
