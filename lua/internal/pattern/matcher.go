// Package pattern matches Lua patterns.
//
// A pattern is compiled to items, a window at a time, and the latest ones are kept. A fault in it is
// reported only when matching reaches it, as in C Lua. Positions are offsets from 0, and ends are exclusive.
//
//	find, match  Find; or FindPlain, when asked for or when IsPlain
//	gmatch       Search from the last match's end, which is also lastEnd ('^' is no anchor here)
//	gsub         CutAnchor, then one Match if anchored, else Search as for gmatch
//
// After a success, Whole, Values and Capture describe the match until the Matcher's next use. A gsub
// callback may use the Matcher again, so read them before calling it.
package pattern

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	// MaxCaptures is the most captures that a pattern may have.
	MaxCaptures = 32
	// NoLastEnd is Search's lastEnd before the first match.
	NoLastEnd = -1

	maxDepth   = 200
	burnPeriod = 4096
	// MaxUnburnt bounds Matcher.Unburnt.
	MaxUnburnt = burnPeriod
	// bytesPerStep is how much vectorised searching or comparing counts as one step.
	bytesPerStep = 16

	// nearBytes is how far a search looks for a start before it calls on what is quicker over a distance.
	nearBytes = 16
	// keptWindows is the most windows past a pattern's first whose memory outlasts a match.
	keptWindows = 4

	// These stand for a capture's End.
	unfinished = -1
	position   = -2
)

var (
	errTooComplex        = errors.New("pattern too complex")
	errTooManyCaptures   = errors.New("too many captures")
	errUnfinishedCapture = errors.New("unfinished capture")
	errUnopenedCapture   = errors.New("invalid pattern capture")
	errTrailingEscape    = errors.New("malformed pattern (ends with '%')")
	errUnclosedSet       = errors.New("malformed pattern (missing ']')")
	errBalanceArguments  = errors.New("malformed pattern (missing arguments to '%b')")
	errFrontierSet       = errors.New("missing '[' after '%f' in pattern")
)

func captureIndexError(index int) error { return fmt.Errorf("invalid capture index %%%d", index+1) }

// Span is a part of the subject, or the position Start.
type Span struct{ Start, End int }

// IsPosition reports whether s is a "()" capture, whose Lua value is Start+1.
func (s Span) IsPosition() bool { return s.End == position }

// Matcher holds the work space and the result of a match. Its zero value is ready for use. It refers
// to neither subject nor pattern after a call.
type Matcher struct {
	// Burn, if set, is told of the work done about every 4,096 steps, counted across calls. A step
	// is a few pattern items or one subject byte. An error stops the match and is returned as it is. Burn
	// must not move the subject or the pattern.
	Burn func(steps int) error
	// Unburnt is the steps that Burn has not been told of yet, which are fewer than MaxUnburnt.
	Unburnt int

	err      error
	whole    Span
	count    int
	window   *window // the one being matched
	captures [MaxCaptures]Span

	cache    [1 << cacheBits]*program
	uncached program

	// For a pattern of several windows.
	pattern               []byte
	resumeAt, resumeDepth int
	later                 []*window
	laterInUse            int
}

// CutAnchor removes a leading '^'.
func CutAnchor(pattern []byte) (rest []byte, anchored bool) {
	if len(pattern) > 0 && pattern[0] == '^' {
		return pattern[1:], true
	}
	return pattern, false
}

// IsPlain reports whether string.find takes pattern as plain text. It is linear in the pattern.
func IsPlain(pattern []byte) bool {
	for _, c := range pattern {
		if magic.has(c) {
			return false
		}
	}
	return true
}

// Find looks for the first match at or after from, or only at from if the pattern starts with '^'.
// Here and below, 0 <= from <= len(subject), and an error is a fault in the pattern or Burn's own.
func (m *Matcher) Find(subject, pattern []byte, from int) (bool, error) {
	pattern, anchored := CutAnchor(pattern)
	p := m.programFor(pattern)
	if p.needsByte {
		first, near := &p.items[0].first, subject[:min(from+reachOf(anchored), len(subject))]
		for uint(from) < uint(len(near)) && !first.has(near[from]) {
			from++
		}
		if from == len(near) && (anchored || from == len(subject)) {
			return m.finish(0, failed)
		} else if m.count = 0; from < len(near) && p.isOneByte {
			return m.finish(from, from+1)
		}
	}
	if anchored {
		return m.finish(from, m.matchAt(p, subject, pattern, from))
	}
	return m.search(p, subject, pattern, from, NoLastEnd)
}

// Match tries the pattern at one position. A leading '^' is an ordinary character.
func (m *Matcher) Match(subject, pattern []byte, at int) (bool, error) {
	return m.finish(at, m.matchAt(m.programFor(pattern), subject, pattern, at))
}

// Search looks for the first match at or after from that does not end at lastEnd. A leading '^' is
// an ordinary character.
func (m *Matcher) Search(subject, pattern []byte, from, lastEnd int) (bool, error) {
	return m.search(m.programFor(pattern), subject, pattern, from, lastEnd)
}

func (m *Matcher) search(p *program, subject, pattern []byte, from, lastEnd int) (bool, error) {
	for at := from; at <= len(subject) && m.err == nil; at++ {
		first, near := &p.items[0].first, subject[:min(at+nearBytes, len(subject))]
		start := at
		for uint(at) < uint(len(near)) && !first.has(near[at]) {
			at++
		}
		if m.spend(at - start); at == start+nearBytes {
			at = m.skip(p, subject, at)
		}
		if p.isOneByte { // then first is exact
			if m.count = 0; at == len(subject) {
				break
			} else if at+1 != lastEnd {
				return m.finish(at, at+1)
			}
		} else if end := m.matchAt(p, subject, pattern, at); end >= 0 && end != lastEnd {
			return m.finish(at, end)
		}
	}
	return m.finish(0, failed)
}

func (m *Matcher) matchAt(p *program, subject, pattern []byte, at int) int {
	if m.window = &p.window; p.end.offset == len(pattern) {
		return m.match(p.items, subject, at, maxDepth)
	}
	m.pattern, m.laterInUse = pattern, 0
	end := m.try(p.items, subject, at, maxDepth)
	if m.pattern = nil; len(m.later) > keptWindows {
		m.later = nil
	}
	return end
}

// FindPlain looks for text itself, at or after from.
func (m *Matcher) FindPlain(subject, text []byte, from int) (bool, error) {
	// bytes.Index cannot be interrupted, so it gets a short needle and a bounded window.
	const window = burnPeriod * bytesPerStep
	head := text[:min(len(text), 32)]
	if m.count = 0; len(text) > 0 {
		near := subject[from:min(from+sieveReach, len(subject))]
		if i := bytes.IndexByte(near, text[0]); i < 0 && from+len(near) == len(subject) {
			return m.finish(0, failed)
		} else if i >= 0 && len(text) == 1 {
			return m.finish(from+i, from+i+1)
		}
	}
	for last := len(subject) - len(text); from <= last && m.err == nil; {
		limit := min(from+window, last)
		i := bytes.Index(subject[from:limit+len(head)], head)
		if i < 0 {
			m.spend(1 + (limit-from)/bytesPerStep)
			from = limit + 1
			continue
		}
		from += i
		if m.spend(1+i/bytesPerStep) && m.equal(subject[from+len(head):from+len(text)], text[len(head):]) {
			return m.finish(from, from+len(text))
		}
		from++
	}
	return m.finish(0, failed)
}

func (m *Matcher) finish(start, end int) (bool, error) {
	if err := m.err; err != nil {
		m.err = nil
		return false, err
	}
	m.whole = Span{start, end}
	return end >= 0, nil
}

// Whole is the text that matched.
func (m *Matcher) Whole() Span { return m.whole }

// Captures is the number of captures in the pattern, which string.find returns.
func (m *Matcher) Captures() int { return m.count }

// Values is the number of values that the other functions get: without captures, the whole match.
func (m *Matcher) Values() int { return max(m.count, 1) }

// Capture returns value number index, from 0.
func (m *Matcher) Capture(index int) (Span, error) {
	switch {
	case index == 0 && m.count == 0:
		return m.whole, nil
	case index >= m.count:
		return Span{}, captureIndexError(index)
	case m.captures[index].End == unfinished:
		return Span{}, errUnfinishedCapture
	}
	return m.captures[index], nil
}

// spend counts work, and reports false if Burn then refuses.
func (m *Matcher) spend(steps int) bool {
	m.Unburnt += steps
	return m.Unburnt < burnPeriod || m.burn()
}

//go:noinline
func (m *Matcher) burn() bool {
	if m.Burn != nil && m.err == nil {
		m.err = m.Burn(m.Unburnt)
	}
	m.Unburnt = 0
	return m.err == nil
}

// equal compares slices of one length, in pieces.
func (m *Matcher) equal(a, b []byte) bool {
	for len(a) > 0 {
		n := min(len(a), 1024)
		if !m.spend(n/bytesPerStep) || !bytes.Equal(a[:n], b[:n]) {
			return false
		}
		a, b = a[n:], b[n:]
	}
	return true
}
