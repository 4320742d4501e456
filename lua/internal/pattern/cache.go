package pattern

import "github.com/tenure/tenure/lua/internal/brief"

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
	key  brief.Key
	text []byte
	// literal is the byte that every match starts with, or -1.
	literal int
	// isOneByte says that the pattern is a class and no more.
	isOneByte bool
	needsByte bool
}

func (p *program) isOf(key brief.Key, pattern []byte) bool {
	return p != nil && p.key == key && len(p.text) == len(pattern) &&
		(len(pattern) <= brief.MaxExact || string(p.text) == string(pattern))
}

// programFor gives a program that is good until the next call.
func (m *Matcher) programFor(pattern []byte) *program {
	n := len(pattern)
	if n == 0 || n > maxCachedText {
		m.spend(min(n, windowItems))
		return m.prepare(&m.uncached, pattern)
	}
	key := brief.KeyOf(pattern)
	slot := key.Slot(cacheBits)
	first, second := &m.cache[slot], &m.cache[slot^1]
	if (*first).isOf(key, pattern) {
		return *first
	} else if (*second).isOf(key, pattern) {
		return *second
	}
	if *first, *second = *second, *first; *first == nil {
		*first = new(program)
	}
	p := m.prepare(*first, pattern)
	p.key, p.text = key, append(p.text[:0], pattern...)
	return p
}

func (m *Matcher) prepare(p *program, pattern []byte) *program {
	m.compile(&p.window, pattern, place{})
	p.literal = p.items[0].first.onlyMember()
	p.isOneByte = p.items[0].kind == single && p.items[1].kind == accept
	p.needsByte = needsByte(p.items)
	return p
}
