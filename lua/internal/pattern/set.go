package pattern

import "math/bits"

// byteSet has a bit for each byte.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

// hasAt reports whether text has a member at i.
func (s *byteSet) hasAt(text []byte, i int) bool { return uint(i) < uint(len(text)) && s.has(text[i]) }

func (s *byteSet) isFull() bool { return ^(s[0] & s[1] & s[2] & s[3]) == 0 }

func (s *byteSet) meets(t *byteSet) bool { return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0 }

// onlyMember gives -1 unless there is exactly one.
func (s *byteSet) onlyMember() int {
	member, count := -1, 0
	for i, w := range s {
		if w != 0 {
			member, count = 64*i+bits.TrailingZeros64(w), count+bits.OnesCount64(w)
		}
	}
	if count > 1 {
		return -1
	}
	return member
}

func (s *byteSet) add(c byte) { s[c>>6] |= 1 << (c & 63) }

func (s *byteSet) addRange(low, high byte) {
	for c := uint(low); c <= uint(high); c = c | 63 + 1 {
		s[c>>6] |= ^uint64(0) << (c & 63) & (^uint64(0) >> (63 - min(uint(high), c|63)&63))
	}
}

func (s *byteSet) addAll(t *byteSet) {
	s[0], s[1], s[2], s[3] = s[0]|t[0], s[1]|t[1], s[2]|t[2], s[3]|t[3]
}

func (s *byteSet) removeAll(t *byteSet) {
	s[0], s[1], s[2], s[3] = s[0]&^t[0], s[1]&^t[1], s[2]&^t[2], s[3]&^t[3]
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
	// escapes[c] is what %c matches in the C locale.
	escapes = makeEscapes()
)

func makeEscapes() (escapes [256]byteSet) {
	for c := range escapes {
		escapes[c].add(byte(c))
	}
	for class, bounds := range map[byte]string{
		'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'g': "!~", 'l': "az", 'p': "!/:@[`{~",
		's': "\t\r  ", 'u': "AZ", 'w': "azAZ09", 'x': "afAF09", 'z': "\x00\x00",
	} {
		escapes[class], escapes[class-'a'+'A'] = ranges(bounds), ranges(bounds)
		escapes[class-'a'+'A'].invert()
	}
	return escapes
}

// readClass fills an empty set from the single-character class that text starts with, and gives its length.
func (m *Matcher) readClass(set *byteSet, text []byte) (int, error) {
	switch text[0] {
	case '.':
		*set = anyByte
	case '%':
		if len(text) == 1 {
			return 0, errTrailingEscape
		}
		*set = escapes[text[1]]
		return 2, nil
	case '[':
		return m.readSet(set, text)
	default:
		set.add(text[0])
	}
	return 1, nil
}

// readSet is readClass for one in brackets.
func (m *Matcher) readSet(set *byteSet, text []byte) (int, error) {
	p := 1
	negated := len(text) > 1 && text[1] == '^'
	if negated {
		p++
	}
	isFree := len(text) <= maxCachedText
	closing, err := m.findClosing(text, p)
	for p < closing {
		if !isFree && !m.spend(1) {
			return 0, m.err
		}
		switch c := text[p]; {
		case c == '%':
			set.addAll(&escapes[text[p+1]])
			p += 2
		case text[p+1] == '-' && p+2 < closing:
			set.addRange(c, text[p+2])
			p += 3
		default:
			set.add(c)
			p++
		}
	}
	if negated {
		set.invert()
	}
	return closing + 1, err
}

// findClosing finds the ']' of a set whose first member, which may itself be ']', is at first.
func (m *Matcher) findClosing(text []byte, first int) (int, error) {
	for p := first; p < len(text); p++ {
		switch {
		case p > maxCachedText && !m.spend(1):
			return 0, m.err
		case text[p] == ']' && p > first:
			return p, nil
		case text[p] == '%':
			p++
		}
	}
	return 0, errUnclosedSet
}
