package pattern

// failed stands for an offset when there is no match, or when Matcher.err has been set.
const failed = -1

func (m *Matcher) fail(err error) int {
	if m.err == nil {
		m.err = err
	}
	return failed
}

func isOptional(suffix byte) bool { return suffix == '*' || suffix == '?' || suffix == '-' }

// startsClass reports whether the item at p is a single-character class.
func startsClass(pattern []byte, p int) bool {
	switch pattern[p] {
	case '(', ')':
		return false
	case '$':
		return p+1 < len(pattern)
	case '%':
		return p+1 == len(pattern) || pattern[p+1] != 'b' && pattern[p+1] != 'f' && pattern[p+1]-'0' > 9
	}
	return true
}

// match returns the end of the match of pattern[p:] at s. It recurses once for each capture bracket
// and each choice point of the pattern, at most depth deep.
func (m *Matcher) match(s, p, depth int) int {
	if depth == 0 {
		return m.fail(errTooComplex)
	}
	subject, pattern := m.subject, m.pattern
	var scratch byteSet
	for m.spend(1) && m.err == nil {
		if p == len(pattern) {
			return s
		}
		if !startsClass(pattern, p) {
			switch pattern[p] {
			case '(':
				return m.openCapture(s, p+1, depth-1)
			case ')':
				return m.closeCapture(s, p+1, depth-1)
			case '$':
				if s < len(subject) {
					return failed
				}
				return s
			}
			if s, p = m.matchEscape(s, p+1); s < 0 {
				return failed
			}
			continue
		}
		set, end := &literals[pattern[p]], p+1
		if magic.has(pattern[p]) {
			if set, end = m.readClass(p, &scratch); set == nil {
				return failed
			}
		}
		var suffix byte
		if end < len(pattern) {
			suffix = pattern[end]
		}
		if s == len(subject) || !set.has(subject[s]) {
			if !isOptional(suffix) {
				return failed
			}
			p = end + 1
			continue
		}
		switch suffix {
		case '*':
			return m.matchLongest(s, m.runEnd(s+1, set), end+1, depth-1)
		case '+':
			return m.matchLongest(s+1, m.runEnd(s+1, set), end+1, depth-1)
		case '-':
			return m.matchShortest(s, *set, end+1, depth-1)
		case '?':
			if result := m.match(s+1, end+1, depth-1); result >= 0 {
				return result
			}
			p = end + 1
		default:
			s, p = s+1, end
		}
	}
	return failed
}

// follower returns the bytes that pattern[p:] must start with, looking past one closing bracket, so
// that a repetition need not try the others. It is nil if unknown, or if trying could find a fault.
func (m *Matcher) follower(p, depth int) *byteSet {
	pattern := m.pattern
	if p < len(pattern) && pattern[p] == ')' && m.innermostOpen() >= 0 {
		p++
	}
	if depth < 2 || p >= len(pattern)-1 && (p == len(pattern) || magic.has(pattern[p])) ||
		pattern[p] == '[' || !startsClass(pattern, p) {
		return nil
	}
	set, end := m.readClass(p, nil)
	if end < len(pattern) && isOptional(pattern[end]) {
		return nil
	}
	return set
}

// mayFollow reports whether the rest of the pattern is worth trying at s.
func (m *Matcher) mayFollow(follower *byteSet, s int) bool {
	return follower == nil || s < len(m.subject) && follower.has(m.subject[s])
}

// matchLongest tries the rest of the pattern at each position from longest down to shortest.
func (m *Matcher) matchLongest(shortest, longest, p, depth int) int {
	if result := m.match(longest, p, depth); result >= 0 || longest == shortest {
		return result
	}
	follower := m.follower(p, depth)
	for s := longest - 1; s >= shortest && m.err == nil && m.spend(1); s-- {
		if m.mayFollow(follower, s) {
			if result := m.match(s, p, depth); result >= 0 {
				return result
			}
		}
	}
	return failed
}

func (m *Matcher) matchShortest(s int, set byteSet, p, depth int) int {
	follower := m.follower(p, depth)
	for ; m.err == nil && m.spend(1); s++ {
		if m.mayFollow(follower, s) {
			if result := m.match(s, p, depth); result >= 0 {
				return result
			}
		}
		if s == len(m.subject) || !set.has(m.subject[s]) {
			break
		}
	}
	return failed
}

func (m *Matcher) openCapture(s, p, depth int) int {
	if m.count == MaxCaptures {
		return m.fail(errTooManyCaptures)
	}
	capture := Span{s, unfinished}
	if p < len(m.pattern) && m.pattern[p] == ')' {
		capture.End = position
		p++
	}
	m.captures[m.count] = capture
	m.count++
	result := m.match(s, p, depth)
	if result < 0 {
		m.count--
	}
	return result
}

func (m *Matcher) innermostOpen() int {
	i := m.count - 1
	for i >= 0 && m.captures[i].End != unfinished {
		i--
	}
	return i
}

func (m *Matcher) closeCapture(s, p, depth int) int {
	i := m.innermostOpen()
	if i < 0 {
		return m.fail(errUnopenedCapture)
	}
	m.captures[i].End = s
	result := m.match(s, p, depth)
	if result < 0 {
		m.captures[i].End = unfinished
	}
	return result
}

// matchEscape matches %b, %f or a back reference, whose letter or digit is at p.
func (m *Matcher) matchEscape(s, p int) (nextS, nextP int) {
	switch pattern := m.pattern; pattern[p] {
	case 'b':
		if p+2 >= len(pattern) {
			return m.fail(errBalanceArguments), 0
		}
		return m.matchBalanced(s, pattern[p+1], pattern[p+2]), p + 3
	case 'f':
		return m.matchFrontier(s, p+1)
	default:
		return m.matchReference(s, int(pattern[p])-'1'), p + 1
	}
}

func (m *Matcher) matchBalanced(s int, opener, closer byte) int {
	subject := m.subject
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

func (m *Matcher) matchFrontier(s, p int) (nextS, nextP int) {
	if p == len(m.pattern) || m.pattern[p] != '[' {
		return m.fail(errFrontierSet), 0
	}
	var set byteSet
	var before, after byte
	if s > 0 {
		before = m.subject[s-1]
	}
	if s < len(m.subject) {
		after = m.subject[s]
	}
	if p = m.readSet(p, &set); p < 0 || set.has(before) || !set.has(after) {
		return failed, 0
	}
	return s, p
}

func (m *Matcher) matchReference(s, index int) int {
	if index < 0 || index >= m.count || m.captures[index].End == unfinished {
		return m.fail(captureIndexError(index))
	}
	capture := m.captures[index]
	end := s + capture.End - capture.Start
	if capture.IsPosition() || end > len(m.subject) || !m.equal(m.subject[s:end], m.subject[capture.Start:capture.End]) {
		return failed
	}
	return end
}
