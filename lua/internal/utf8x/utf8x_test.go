package utf8x

import (
	"fmt"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func TestCodingMatchesReference(t *testing.T) {
	recorded.Check(t, "encode", func(c recorded.Case) (string, error) {
		text := Append(nil, rune(c.Int(0)))
		if r, size := Decode(text, true); int64(r) != c.Int(0) || size != len(text) {
			t.Errorf("%q decodes as %d", text, r)
		}
		return string(text), nil
	})
	recorded.Check(t, "count", func(c recorded.Case) (string, error) {
		count, stop := Count([]byte(c[0]), 0, len(c[0]), c[1] == "true")
		if stop < len(c[0]) {
			return fmt.Sprint("nil,", stop+1), nil
		}
		return fmt.Sprint(count), nil
	})
}
