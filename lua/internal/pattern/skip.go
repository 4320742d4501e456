package pattern

import "bytes"

// opening is what the first byte of every match must be.
type opening struct {
	set       *byteSet // nil if any byte may be
	isLiteral bool
	literal   byte
}

// readOpening builds a bracketed set in scratch.
func (m *Matcher) readOpening(scratch *byteSet) opening {
	pattern, p := m.pattern, 0
	for p < len(pattern) && p < MaxCaptures && pattern[p] == '(' {
		if p++; p < len(pattern) && pattern[p] == ')' {
			p++
		}
	}
	if p >= len(pattern) || !startsClass(pattern, p) {
		return opening{}
	}
	set, end := m.readClass(p, scratch)
	if set == nil || set == &anyByte || end < len(pattern) && isOptional(pattern[end]) {
		return opening{}
	}
	last := pattern[end-1]
	return opening{set, set == &literals[last] || set == &escapes[last] && magic.has(last), last}
}

// skipTo returns the first position from at where a match could start, or else the subject's end.
func (m *Matcher) skipTo(first opening, at int) int {
	if first.set == nil || at < len(m.subject) && first.set.has(m.subject[at]) {
		return at
	}
	if !first.isLiteral {
		return m.scan(at, first.set, false)
	}
	for at < len(m.subject) {
		piece := m.subject[at:min(at+burnPeriod*bytesPerStep, len(m.subject))]
		if i := bytes.IndexByte(piece, first.literal); i >= 0 {
			m.spend(i / bytesPerStep)
			return at + i
		}
		at += len(piece)
		if !m.spend(len(piece) / bytesPerStep) {
			break
		}
	}
	return at
}

// runEnd returns the end of the run of set's members that starts at s. It stops short on an error.
func (m *Matcher) runEnd(s int, set *byteSet) int {
	if set == &anyByte {
		return len(m.subject)
	}
	return m.scan(s, set, true)
}

// scan passes the bytes from s on that are members of set, or those that are not.
func (m *Matcher) scan(s int, set *byteSet, members bool) int {
	for s < len(m.subject) {
		piece := m.subject[s:min(s+burnPeriod, len(m.subject))]
		for i, c := range piece {
			if set.has(c) != members {
				m.spend(i)
				return s + i
			}
		}
		s += len(piece)
		if !m.spend(len(piece)) {
			break
		}
	}
	return s
}
