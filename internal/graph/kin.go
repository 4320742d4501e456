package graph

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// likeness is how much two names must have in common to count as one.
type likeness uint8

const (
	same     likeness = iota // all but the line, which changes as a program runs
	akin                     // one variable of any call or thread, or holders that differ by a number
	ofFamily                 // holders of one sort, such as all of the host's handles
)

// inThread joins a function to its thread in an owner: "serve (App.java:12) in thread 'main'".
const inThread = " in thread"

// essence leaves of a name what l compares.
func (l likeness) essence(n Name) Name {
	place, thread, isInThread := strings.Cut(n.Owner, inThread)
	n.Owner, _, _ = strings.Cut(place, " (")
	sort, own, _ := strings.Cut(n.Text, "'")
	switch {
	case n.Kind == Final:
		n.Owner = ""
	case l == same && isInThread:
		n.Owner += inThread + thread
	case l == same || n.Kind < Holder:
	case n.Kind == Thread:
		n.Text = ""
	case l == ofFamily:
		n.Text, n.Owner = sort, ""
	case n.Kind == Temporary:
		n.Text = sort
	default:
		n.Text = sort + strings.Join(strings.FieldsFunc(own, unicode.IsDigit), "")
	}
	return n
}

// blurred gives a name for both n and other, with * where they differ.
func (n Name) blurred(other Name) Name {
	n.Text = blur(n.Text, other.Text)
	place, thread, isInThread := strings.Cut(n.Owner, inThread)
	if otherPlace, otherThread, ok := strings.Cut(other.Owner, inThread); ok && isInThread {
		n.Owner = blur(place, otherPlace) + inThread + blur(thread, otherThread)
	} else {
		n.Owner = blur(n.Owner, other.Owner)
	}
	return n
}

// blur keeps the whole words that x and y both start and end with.
func blur(x, y string) string {
	if x == y {
		return x
	}
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '*' || r == utf8.RuneError }
	shorter, head, tail := min(len(x), len(y)), 0, 0
	for head < shorter && x[head] == y[head] {
		head++
	}
	start := strings.TrimRightFunc(x[:head], isInWord)
	for tail < shorter-len(start) && x[len(x)-1-tail] == y[len(y)-1-tail] {
		tail++
	}
	return start + "*" + strings.TrimLeftFunc(x[len(x)-tail:], isInWord)
}

// groupSteps gives one path to all of members, which are equally far below where their routes part.
func (a *Analysis) groupSteps(members []Node) []step {
	var below []step
	for len(members) > 1 {
		if s := a.commonStep(members); s.Kind != Hidden {
			below = append([]step{s}, below...)
		}
		var parents []Node
		for _, n := range members {
			if parent := a.previous(n); len(parents) == 0 || parent != parents[len(parents)-1] {
				parents = append(parents, parent)
			}
		}
		members = parents
	}
	return append(a.steps(members[0]), below...)
}

// commonStep stands for the last steps of the routes to members.
func (a *Analysis) commonStep(members []Node) step {
	last := a.arrival(members[0])
	s := step{Name: a.Name(last), times: 1, likeness: akin}
	kin := akin.essence(s.Name)
	for _, n := range members {
		a.job.tick()
		if l := a.arrival(n); l != last {
			name := a.Name(l)
			if last, s.Name = l, s.blurred(name); akin.essence(name) != kin {
				s.likeness = ofFamily
			}
		}
	}
	s.sample = a.Name(last)
	return s
}
