package graph

import (
	"slices"
	"strings"
	"unicode"
)

// The bounds of a path, in bytes. One step always fits.
const (
	maxPath      = 280
	maxShownText = 64
	maxShownOwn  = 120
)

// step is a reference as a path shows it.
type step struct {
	Name
	times int // in a row; for a gap, how many references it leaves out
	isGap bool
	// A group's step has a blurred name. Its members' names have this likeness to sample.
	likeness likeness
	sample   Name
}

// Path gives the route to a reachable node in the guest's names, in fewer than 300 characters.
func (a *Analysis) Path(n Node) string { return write(fold(a.steps(n))) }

// holderOf gives the end of a path, from its last variable on.
func holderOf(steps []step) string {
	for i, s := range slices.Backward(steps) {
		// "A local of f" says too little without the thread or the coroutine before it.
		if s.Kind.isVariable() && s.Text != "" {
			return write(fold(steps[i:]))
		}
	}
	return write(fold(steps))
}

func (a *Analysis) steps(n Node) []step {
	depth := int(a.depth.at(n))
	if depth <= 2*pathWindow {
		return a.lastSteps(n, 2*pathWindow)
	}
	gap := step{times: depth - 2*pathWindow, isGap: true}
	return slices.Concat(a.lastSteps(a.gateway.at(n), pathWindow), []step{gap}, a.lastSteps(n, pathWindow))
}

// lastSteps gives what shows of the last count references on the route to n.
func (a *Analysis) lastSteps(n Node, count int) (steps []step) {
	for ; count > 0 && n != Root; count, n = count-1, a.previous(n) {
		name := a.Name(a.arrival(n))
		switch last := len(steps) - 1; {
		case name.Kind == Hidden:
		case last >= 0 && steps[last].Name == name:
			steps[last].times++
		case last >= 0 && steps[last].Kind.namesItsScope() && name.Kind == Holder && a.previous(n) == Root:
		default:
			steps = append(steps, step{Name: name, times: 1})
		}
	}
	slices.Reverse(steps)
	return steps
}

// fold widens a gap in the middle of steps until they fit.
func fold(steps []step) []step {
	at := slices.IndexFunc(steps, func(s step) bool { return s.isGap })
	if at < 0 {
		if len(steps) <= maxPath/2 && len(write(steps)) <= maxPath {
			return steps
		}
		at = len(steps) / 2
		steps = slices.Insert(slices.Clone(steps), at, step{isGap: true})
	}
	before, gap, after := steps[:at], steps[at], steps[at+1:]
	// A run on both sides of the gap is taken to fill it.
	if len(before) > 0 && len(after) > 0 && gap.times > 0 && before[at-1].Name == after[0].Name && after[0].times > 1 {
		gap.times += before[at-1].times + after[0].times - 2
		before = append(slices.Clone(before[:at-1]), step{Name: after[0].Name, times: 1})
		after = append([]step{before[at-1]}, after[1:]...)
	}
	for _, s := range slices.Concat(before, after) {
		gap.times += s.times
	}
	// Take steps back out of the gap, from each end in turn, for as long as they fit.
	folded := []step{gap}
	for head, tail := 0, 0; head+tail < len(before)+len(after); {
		if tail < len(after) && (tail <= head || head == len(before)) {
			tail++
			gap.times -= after[len(after)-tail].times
		} else {
			head++
			gap.times -= before[head-1].times
		}
		wider := slices.Concat(before[:head], []step{gap}, after[len(after)-tail:])
		if len(write(wider)) > maxPath {
			break
		}
		folded = wider
	}
	return folded
}

// write joins each variable with the fields and keys that follow it, as in global 'app.users[3]'.
func write(steps []step) string {
	if len(steps) == 0 {
		return "the roots"
	}
	var parts []string
	for len(steps) > 0 {
		var variable Name
		var access strings.Builder
		first := steps[0]
		if first.Kind.isVariable() {
			variable, steps = first.Name, steps[1:]
		}
		for ; len(steps) > 0 && !steps[0].Kind.isVariable(); steps = steps[1:] {
			access.WriteString(steps[0].access())
		}
		part := variable.with(access.String())
		if first.Kind.isVariable() && first.times > 1 {
			part += " (" + Grouped(int64(first.times)) + " times)"
		}
		parts = append(parts, strings.TrimSpace(part))
	}
	return strings.Join(parts, " > ")
}

func (s step) access() string {
	if s.isGap {
		return " …" + Grouped(int64(s.times)) + " more… "
	}
	text := shorten(s.Text, maxShownText)
	switch {
	case s.Kind == Link || s.Kind == Soft:
		text = ".(" + text + ")"
	case s.Kind == Key || s.Kind == Index:
		text = "[" + text + "]"
	case isIdentifier(s.Text):
		text = "." + text
	default:
		text = `["` + text + `"]`
	}
	if s.times > 1 && s.times*len(text) > 16 {
		return text + "{×" + Grouped(int64(s.times)) + "}"
	}
	return strings.Repeat(text, s.times)
}

func isIdentifier(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && r != '_' && r != '$' && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return text != ""
}

// with writes a variable, followed by access.
func (n Name) with(access string) string {
	text, owner := shorten(n.Text, maxShownText), shorten(n.Owner, maxShownOwn)
	if n.Kind == Static {
		return "static field " + owner + "." + text + access
	}
	noun := map[Kind]string{Global: "global", Upvalue: "upvalue", Local: "local", Passing: "local"}[n.Kind]
	if noun != "" && owner != "" {
		owner = "of " + owner
	}
	if owner != "" {
		owner = " " + owner
	}
	switch {
	case noun != "" && text != "":
		return noun + " '" + text + access + "'" + owner
	case noun != "":
		text = "unnamed " + noun
	}
	if access == "" || text == "" {
		return text + owner + access
	}
	return text + owner + " > " + strings.TrimPrefix(access, ".")
}
