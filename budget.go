package tenure

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Budget is memory that many heaps share, through Config.Budget. Together with the mappings that it
// pools for reuse, they stay within it. Before it refuses a request it empties the pool and makes the
// other heaps give up their garbage. The refusal then falls on a heap that holds more than its share,
// with the bound stats.BoundBudget. Any goroutine may call its methods.
type Budget gc.Budget

func (b *Budget) core() *gc.Budget { return (*gc.Budget)(b) }

// NewBudget makes a budget of at least 256 KiB.
func NewBudget(size stats.Bytes) (*Budget, error) {
	b, err := gc.NewBudget(size)
	return (*Budget)(b), err
}

// Size gives the budget's size.
func (b *Budget) Size() stats.Bytes { return b.core().Size() }

// Committed gives the memory of the heaps and the pool, which GOMEMLIMIT cannot see.
func (b *Budget) Committed() stats.Bytes { return b.core().Committed() }

// Resize changes the size. Below what is committed it empties the pool and compacts the heaps; if
// that is not enough it fails with ErrBelowLive, and the size stays.
func (b *Budget) Resize(size stats.Bytes) error { return b.core().Resize(size) }
