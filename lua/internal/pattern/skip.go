package pattern

import "bytes"

// opening is what the first byte of every match must be, if known.
type opening struct {
	known, isLiteral bool
	literal          byte
	excluded         byteSet
}

func (m *Matcher) readOpening(first *opening) {
	pattern, p := m.pattern, 0
	for p < len(pattern) && p < MaxCaptures && pattern[p] == '(' {
		if p++; p < len(pattern) && pattern[p] == ')' {
			p++
		}
	}
	if p >= len(pattern) || !startsClass(pattern, p) {
		return
	}
	set, end := m.readClass(p, &first.excluded)
	if set == nil || end < len(pattern) && isOptional(pattern[end]) {
		return
	}
	first.known, first.literal = true, pattern[end-1]
	first.isLiteral = *set == literals[first.literal]
	first.excluded = *set
	first.excluded.invert()
}

// skipTo returns the first position from at where a match could start, or else the subject's end.
func (m *Matcher) skipTo(first *opening, at int) int {
	if !first.known {
		return at
	}
	if !first.isLiteral {
		return m.runEnd(at, &first.excluded)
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
	for s < len(m.subject) {
		piece := m.subject[s:min(s+burnPeriod, len(m.subject))]
		for i, c := range piece {
			if !set.has(c) {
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
