package pattern

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func values(m *Matcher, subject string, count int) (texts []string, err error) {
	for i := range count {
		span, err := m.Capture(i)
		if err != nil {
			return nil, err
		}
		if span.IsPosition() {
			texts = append(texts, fmt.Sprint(span.Start+1))
		} else {
			texts = append(texts, subject[span.Start:span.End])
		}
	}
	return texts, nil
}

func TestFindMatchesReference(t *testing.T) {
	var m Matcher
	recorded.Check(t, "find", func(c recorded.Case) (string, error) {
		find := m.Find
		if IsPlain([]byte(c[1])) {
			find = m.FindPlain
		}
		if found, err := find([]byte(c[0]), []byte(c[1]), 0); !found {
			return "nil", err
		}
		texts, err := values(&m, c[0], m.Captures())
		return strings.Join(append([]string{fmt.Sprint(m.Whole().Start + 1), fmt.Sprint(m.Whole().End)}, texts...), ","), err
	})
}

func TestIterationMatchesReference(t *testing.T) {
	var m Matcher
	recorded.Check(t, "gmatch", func(c recorded.Case) (all string, err error) {
		for end := NoLastEnd; ; end = m.Whole().End {
			if found, err := m.Search([]byte(c[0]), []byte(c[1]), max(end, 0), end); !found {
				return all, err
			}
			texts, err := values(&m, c[0], m.Values())
			if err != nil {
				return "", err
			}
			all += texts[0] + ";"
		}
	})
}

func TestDepthLimitIsTheReferences(t *testing.T) {
	var m Matcher
	for _, unit := range []string{"a?b", "a*b", "a+b", "a-b"} {
		for count, want := range map[int]error{199: nil, 200: errTooComplex} {
			if _, err := m.Find(bytes.Repeat([]byte("ab"), count), bytes.Repeat([]byte(unit), count), 0); !errors.Is(err, want) {
				t.Errorf("%d of %s: got %v, want %v", count, unit, err, want)
			}
		}
	}
}

var errStop = errors.New("stop")

func TestBurnStopsLongMatchesWithoutAllocating(t *testing.T) {
	long := strings.Repeat("a", 1<<20)
	subject := []byte(long)
	for _, text := range []string{strings.Repeat("a*", 12) + "b", "b", "%d", ".-b", "%bab", "[" + long + "]", long} {
		pattern, burnt := []byte(text), 0
		m := Matcher{Burn: func(steps int) error { burnt = steps; return errStop }}
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = m.Find(subject, pattern, 0) })
		if !errors.Is(err, errStop) || burnt > 2*burnPeriod || allocations > 0 {
			t.Errorf("%.30s: %v after %d steps and %v allocations", text, err, burnt, allocations)
		}
	}
}

func FuzzSkippingChangesNoResult(f *testing.F) {
	recorded.Each("find", func(c recorded.Case, _ string) { f.Add([]byte(c[0]), []byte(c[1])) })
	f.Fuzz(func(t *testing.T, subject, pattern []byte) {
		budget := 100
		m := Matcher{Burn: func(int) error {
			if budget--; budget < 0 {
				t.Skip("too slow")
			}
			return nil
		}}
		found, err := m.Search(subject, pattern, 0, NoLastEnd)
		got := fmt.Sprint(found, err, found && m.Whole().End <= len(subject))
		whole := m.Whole()
		found, err = false, nil
		for at := 0; at <= len(subject) && !found && err == nil; at++ {
			found, err = m.Match(subject, pattern, at)
		}
		if want := fmt.Sprint(found, err, found); got != want || found && whole != m.Whole() {
			t.Errorf("got %s at %v, want %s at %v", got, whole, want, m.Whole())
		}
	})
}

func TestPatternsThatDisplaceEachOtherStayThemselves(t *testing.T) {
	var m Matcher
	for i := range 3 * 500 {
		number := fmt.Sprint(i % 500)
		found, err := m.Find([]byte("<x"+number+"0><x"+number+">"), []byte("x"+number+"%D"), 0)
		if want := len(number) + 5; !found || err != nil || m.Whole().Start != want {
			t.Fatalf("%s: %v, %v, at %v and not %d", number, found, err, m.Whole(), want)
		}
	}
}
