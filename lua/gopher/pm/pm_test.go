package pm

import (
	"fmt"
	"testing"
)

func TestFindGivesTheBoundsOfEachMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, src  string
		offset, limit int
		want          string
	}{
		{"(%a)()%d", "a1 b2", 0, -1, "[[0 2 0 1 2 2] [3 5 3 4 5 5]] <nil>"},
		{"%a", "abc", 1, 1, "[[1 2]] <nil>"},
		{"^a", "aaa", 1, -1, "[[1 2]] <nil>"},
		{"a*", "ab", 0, -1, "[[0 1] [1 1] [2 2]] <nil>"},
		{"", "a", 2, -1, "[] <nil>"},
		{"(a", "a", 0, -1, "[] unfinished capture at EOS"},
	} {
		matches, err := Find(c.pattern, []byte(c.src), c.offset, c.limit)
		bounds := make([][]int, len(matches))
		for i, match := range matches {
			for idx := range match.CaptureLength() {
				bounds[i] = append(bounds[i], match.Capture(idx))
			}
		}
		if got := fmt.Sprint(bounds, err); got != c.want {
			t.Errorf("%q in %q: got %s, want %s", c.pattern, c.src, got, c.want)
		}
	}
}
