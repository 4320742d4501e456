// Package pm matches Lua patterns in Go's bytes. No state's limit applies.
package pm

import (
	"fmt"
	"sync"

	"github.com/tenure/tenure/lua/internal/pattern"
)

// EOS is the position of an Error that has none.
const EOS = -1

// Error is a fault in a pattern.
type Error struct {
	Pos     int
	Message string
}

func (e *Error) Error() string {
	if e.Pos == EOS {
		return e.Message + " at EOS"
	}
	return fmt.Sprintf("%s at %d", e.Message, e.Pos)
}

// MatchData has two bounds for a match, and then two for each of its captures.
type MatchData struct{ spans []pattern.Span }

// CaptureLength gives the number of bounds.
func (md *MatchData) CaptureLength() int { return 2 * len(md.spans) }

// IsPosCapture reports whether a bound is of a "()".
func (md *MatchData) IsPosCapture(idx int) bool { return md.spans[idx/2].IsPosition() }

// Capture gives a bound as an offset or, for a "()", as Lua's position.
func (md *MatchData) Capture(idx int) int {
	switch span := md.spans[idx/2]; {
	case span.IsPosition():
		return span.Start + 1
	case idx%2 == 0:
		return span.Start
	default:
		return span.End
	}
}

var matchers = sync.Pool{New: func() any { return new(pattern.Matcher) }}

// Find gives the matches from an offset on, up to a limit if that is positive.
func Find(p string, src []byte, offset, limit int) (matches []*MatchData, err error) {
	m := matchers.Get().(*pattern.Matcher)
	defer matchers.Put(m)
	wanted, isAnchored := pattern.CutAnchor([]byte(p))
	for at := max(offset, 0); at <= len(src); at = max(m.Whole().End, m.Whole().Start+1) {
		var found bool
		if isAnchored {
			found, err = m.Match(src, wanted, at)
		} else {
			found, err = m.Search(src, wanted, at, pattern.NoLastEnd)
		}
		if !found {
			break
		}
		match := &MatchData{append(make([]pattern.Span, 0, 1+m.Captures()), m.Whole())}
		for i := 0; i < m.Captures() && err == nil; i++ {
			var span pattern.Span
			span, err = m.Capture(i)
			match.spans = append(match.spans, span)
		}
		if matches = append(matches, match); err != nil || isAnchored || len(matches) == limit {
			break
		}
	}
	if err != nil {
		return nil, &Error{EOS, err.Error()}
	}
	return matches, nil
}
