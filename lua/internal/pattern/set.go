package pattern

// byteSet has a bit for each byte.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *byteSet) add(c byte) { s[c>>6] |= 1 << (c & 63) }

func (s *byteSet) addRange(low, high byte) {
	for c := uint(low); c <= uint(high); c = c | 63 + 1 {
		s[c>>6] |= ^uint64(0) << (c & 63) & (^uint64(0) >> (63 - min(uint(high), c|63)&63))
	}
}

func (s *byteSet) addAll(t *byteSet) {
	s[0], s[1], s[2], s[3] = s[0]|t[0], s[1]|t[1], s[2]|t[2], s[3]|t[3]
}

func (s *byteSet) invert() { s[0], s[1], s[2], s[3] = ^s[0], ^s[1], ^s[2], ^s[3] }

// ranges makes a set from pairs of bounds.
func ranges(bounds string) (set byteSet) {
	for i := 0; i < len(bounds); i += 2 {
		set.addRange(bounds[i], bounds[i+1])
	}
	return set
}

var (
	anyByte = ranges("\x00\xff")
	magic   = ranges("^^$$**++??..(([[%%--")
	// literals[c] is what c matches, and escapes[c] what %c matches in the C locale.
	literals, escapes = makeItemSets()
)

func makeItemSets() (literals, escapes [256]byteSet) {
	for c := range literals {
		literals[c].add(byte(c))
	}
	escapes = literals
	for class, bounds := range map[byte]string{
		'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'g': "!~", 'l': "az", 'p': "!/:@[`{~",
		's': "\t\r  ", 'u': "AZ", 'w': "azAZ09", 'x': "afAF09", 'z': "\x00\x00",
	} {
		escapes[class], escapes[class-'a'+'A'] = ranges(bounds), ranges(bounds)
		escapes[class-'a'+'A'].invert()
	}
	return literals, escapes
}

// readClass returns the bytes that the single-character class at p matches, and where it ends. A
// bracketed set is built in scratch. On an error it returns nil.
func (m *Matcher) readClass(p int, scratch *byteSet) (set *byteSet, end int) {
	switch c := m.pattern[p]; c {
	case '.':
		return &anyByte, p + 1
	case '%':
		if p+1 == len(m.pattern) {
			return nil, m.fail(errTrailingEscape)
		}
		return &escapes[m.pattern[p+1]], p + 2
	case '[':
		if end = m.readSet(p, scratch); end < 0 {
			return nil, end
		}
		return scratch, end
	default:
		return &literals[c], p + 1
	}
}

// knownSet is a bracketed set that has been built, and its text.
type knownSet struct {
	set    byteSet
	text   [31]byte
	length uint8
}

// readSet gives the set whose '[' is at p, and returns the offset after its ']'.
func (m *Matcher) readSet(p int, set *byteSet) int {
	rest := m.pattern[p:]
	if len(rest) < 4 {
		return m.buildSet(p, set)
	}
	known := &m.sets[(3*uint(rest[1])+5*uint(rest[2])+uint(rest[3]))%uint(len(m.sets))]
	if n := int(known.length); n > 0 && n <= len(rest) && string(rest[:n]) == string(known.text[:n]) {
		*set = known.set
		return p + n
	}
	end := m.buildSet(p, set)
	if end > p && end-p <= len(known.text) {
		known.set, known.length = *set, uint8(copy(known.text[:], rest[:end-p]))
	}
	return end
}

func (m *Matcher) buildSet(p int, set *byteSet) int {
	pattern := m.pattern
	p++
	negated := p < len(pattern) && pattern[p] == '^'
	if negated {
		p++
	}
	closing := m.findClosing(p)
	if closing < 0 {
		return failed
	}
	*set = byteSet{}
	for p < closing {
		switch c := pattern[p]; {
		case !m.spend(1):
			return failed
		case c == '%':
			set.addAll(&escapes[pattern[p+1]])
			p += 2
		case pattern[p+1] == '-' && p+2 < closing:
			set.addRange(c, pattern[p+2])
			p += 3
		default:
			set.add(c)
			p++
		}
	}
	if negated {
		set.invert()
	}
	return closing + 1
}

// findClosing finds the ']' of a set whose first member, which may itself be ']', is at first.
func (m *Matcher) findClosing(first int) int {
	pattern := m.pattern
	for p := first; p < len(pattern); p++ {
		switch {
		case pattern[p] == ']' && p > first:
			return p
		case pattern[p] == '%':
			p++
		}
		if p&(burnPeriod-2) == burnPeriod-2 && !m.spend(burnPeriod) {
			return failed
		}
	}
	return m.fail(errUnclosedSet)
}
