package pattern

// A Matcher keeps the first windows of the patterns that it has used lately. A pattern takes the same
// steps whether or not it is found here.
const (
	cacheBits = 6
	// maxCachedText is the longest pattern that is kept, and whose sets take no steps to read.
	maxCachedText = 128
)

// program is the start of a pattern, compiled.
type program struct {
	window
	text []byte
	// literal is the byte that every match starts with, or -1.
	literal int
	// isOneByte says that the pattern is a class and no more.
	isOneByte bool
}

// programFor gives a program that is good until the next call.
func (m *Matcher) programFor(pattern []byte) *program {
	n := len(pattern)
	if n == 0 || n > maxCachedText {
		m.spend(min(n, windowItems))
		return m.prepare(&m.uncached, pattern)
	}
	sample := uint32(pattern[n/4]) | uint32(pattern[n/2])<<8 | uint32(pattern[n-1-n/4])<<16 | uint32(pattern[n-1])<<24
	slot := (sample + uint32(n)) * 0x9E3779B1 >> (32 - cacheBits)
	first, second := &m.cache[slot], &m.cache[slot^1]
	if p := *first; p != nil && string(p.text) == string(pattern) {
		return p
	}
	if p := *second; p != nil && string(p.text) == string(pattern) {
		return p
	}
	if *first, *second = *second, *first; *first == nil {
		*first = new(program)
	}
	p := m.prepare(*first, pattern)
	p.text = append(p.text[:0], pattern...)
	return p
}

func (m *Matcher) prepare(p *program, pattern []byte) *program {
	m.compile(&p.window, pattern, place{})
	p.literal = p.items[0].first.onlyMember()
	p.isOneByte = p.items[0].kind == single && p.items[1].kind == accept
	return p
}
