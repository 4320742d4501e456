package tenure

import "github.com/tenure/tenure/internal/gc"

// Budget is memory that many heaps share.
type Budget gc.Budget
