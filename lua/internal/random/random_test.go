package random

import (
	"fmt"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func TestSequencesMatchReference(t *testing.T) {
	recorded.Check(t, "sequence", func(c recorded.Case) (string, error) {
		var g Generator
		g.Seed(c.Int(0), c.Int(1))
		return fmt.Sprintf("%d,%d,%d", int64(g.Uint64()), g.Between(c.Int(2), c.Int(3)), int64(g.Float()*(1<<53))), nil
	})
}
