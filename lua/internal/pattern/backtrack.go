package pattern

import "bytes"

// These stand for the end of a match.
const (
	failed      = -1 // there is none, or Matcher.err has been set
	endOfWindow = -2 // see matchRest
)

func (m *Matcher) fail(err error) int {
	if m.err == nil {
		m.err = err
	}
	return failed
}

// match returns the end of the match of the last items of m.window at s. As in C Lua, each capture bracket and
// each repetition that has a choice takes a level of depth; only a choice that may matter recurses.
func (m *Matcher) match(items []item, subject []byte, s, depth int) int {
	if !m.spend(1 + len(items)/4) {
		return failed
	}
	for i := 0; depth > 0; i++ {
		it := &items[i]
		switch it.kind {
		case single:
			if !it.set.hasAt(subject, s) {
				return failed
			}
			s++
			continue
		case optional:
			if !it.set.hasAt(subject, s) {
				continue
			}
			if !it.isFinal {
				if end := m.try(items[i+1:], subject, s+1, depth-1); end >= 0 || m.err != nil {
					return end
				}
				continue
			}
			s++
		case longest:
			if !it.set.hasAt(subject, s) {
				if it.isRequired {
					return failed
				}
				continue
			}
			end := m.runEnd(subject, s+1, &it.set)
			if !it.isFinal || m.err != nil {
				return m.matchLongest(items[i:], subject, s, end, depth-1)
			}
			s = end
		case shortest:
			if it.set.hasAt(subject, s) {
				return m.matchShortest(items[i:], subject, s, depth-1)
			}
			continue
		case openCapture:
			m.captures[it.capture%MaxCaptures] = Span{s, unfinished}
		case closeCapture:
			m.captures[it.capture%MaxCaptures].End = s
		case positionCapture:
			m.captures[it.capture%MaxCaptures] = Span{s, position}
		case accept:
			m.count = int(it.capture)
			return s
		case fault:
			return m.fail(m.window.fault)
		case more:
			m.resumeAt, m.resumeDepth = s, depth
			return endOfWindow
		default:
			if s = m.matchSpecial(it, subject, s); s < 0 {
				return failed
			}
			continue
		}
		depth--
	}
	return m.fail(errTooComplex)
}

// try is match for the whole rest of the pattern.
func (m *Matcher) try(items []item, subject []byte, s, depth int) int {
	if end := m.match(items, subject, s, depth); end != endOfWindow {
		return end
	}
	return m.matchRest(subject)
}

// matchRest goes on past m.window. The windows that it passes have no choice left, so one takes the place of
// another, and only a level of depth can need one more.
func (m *Matcher) matchRest(subject []byte) int {
	outer, level := m.window, m.laterInUse
	if level == len(m.later) {
		m.later = append(m.later, new(window))
	}
	w, end := m.later[level], endOfWindow
	m.laterInUse++
	for from := outer.end; end == endOfWindow; from = w.end {
		if end = failed; m.spend(windowItems) {
			m.compile(w, m.pattern, from)
			m.window = w
			end = m.match(w.items, subject, m.resumeAt, m.resumeDepth)
		}
	}
	m.window, m.laterInUse = outer, level
	return end
}

// mayStart reports whether matching from this item on is worth trying at s.
func (it *item) mayStart(subject []byte, s int) bool {
	return s >= len(subject) || it.first.has(subject[s])
}

// matchLongest tries what follows a repetition at each end of its run, from the last.
func (m *Matcher) matchLongest(items []item, subject []byte, start, s, depth int) int {
	if items[0].isRequired {
		start++
	}
	for ; s >= start && m.err == nil && m.spend(1); s-- {
		if items[1].mayStart(subject, s) {
			if end := m.try(items[1:], subject, s, depth); end >= 0 {
				return end
			}
		}
	}
	return failed
}

func (m *Matcher) matchShortest(items []item, subject []byte, s, depth int) int {
	passed := items[0].set // the members at which nothing can follow
	passed.removeAll(&items[1].first)
	for ; m.err == nil; s++ {
		if passed.hasAt(subject, s) {
			s = m.runEnd(subject, s+1, &passed)
		}
		if m.err == nil && items[1].mayStart(subject, s) {
			if end := m.try(items[1:], subject, s, depth); end >= 0 {
				return end
			}
		}
		if !items[0].set.hasAt(subject, s) {
			break
		}
	}
	return failed
}

func (m *Matcher) matchSpecial(it *item, subject []byte, s int) int {
	switch it.kind {
	case balanced:
		return m.matchBalanced(subject, s, it.opener, it.closer)
	case frontier:
		var before, after byte
		if s > 0 {
			before = subject[s-1]
		}
		if s < len(subject) {
			after = subject[s]
		}
		if !it.set.has(before) && it.set.has(after) {
			return s
		}
	case reference:
		capture := m.captures[it.capture]
		end := s + capture.End - capture.Start
		if !capture.IsPosition() && end <= len(subject) && (end == s || subject[s] == subject[capture.Start]) &&
			m.equal(subject[s:end], subject[capture.Start:capture.End]) {
			return end
		}
	default:
		if s == len(subject) {
			return s
		}
	}
	return failed
}

func (m *Matcher) matchBalanced(subject []byte, s int, opener, closer byte) int {
	if s == len(subject) || subject[s] != opener {
		return failed
	}
	nesting := 1
	for s++; s < len(subject) && m.spend(1); s++ {
		switch subject[s] {
		case closer:
			if nesting--; nesting == 0 {
				return s + 1
			}
		case opener:
			nesting++
		}
	}
	return failed
}

// runEnd returns the end of the run of set's members that starts at s. It stops short on an error.
func (m *Matcher) runEnd(subject []byte, s int, set *byteSet) int {
	if set.isFull() {
		return len(subject)
	}
	for {
		piece := subject[:min(s+burnPeriod, len(subject))]
		start := s
		for uint(s) < uint(len(piece)) && set.has(piece[s]) {
			s++
		}
		if !m.spend(s-start) || s-start < burnPeriod {
			return s
		}
	}
}

// skip returns the first position from s where a match could start, or else the subject's end. It stops
// short on an error.
func (m *Matcher) skip(p *program, subject []byte, s int) int {
	if p.literal >= 0 {
		return m.skipToByte(subject, s, byte(p.literal))
	}
	for first := &p.items[0].first; ; {
		piece := subject[:min(s+burnPeriod, len(subject))]
		start := s
		for uint(s) < uint(len(piece)) && !first.has(piece[s]) {
			s++
		}
		if !m.spend(s-start) || s-start < burnPeriod {
			return s
		}
	}
}

func (m *Matcher) skipToByte(subject []byte, s int, c byte) int {
	for s < len(subject) {
		piece := subject[s:min(s+burnPeriod*bytesPerStep, len(subject))]
		if i := bytes.IndexByte(piece, c); i >= 0 {
			m.spend(i / bytesPerStep)
			return s + i
		}
		if s += len(piece); !m.spend(len(piece) / bytesPerStep) {
			break
		}
	}
	return s
}
