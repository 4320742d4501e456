package stats

import (
	"errors"
	"fmt"
)

// ErrOutOfMemory matches every Refusal in errors.Is.
var ErrOutOfMemory = errors.New("not enough memory")

// Bound is what a refused request ran into. The numbers are stable.
type Bound uint8

// The bounds.
const (
	BoundLimit  Bound = iota // the heap's own limit
	BoundBudget              // a budget that it shares
	BoundSystem              // the operating system
)

// String gives the bound's name: limit, budget or system.
func (b Bound) String() string { return name(b, "limit", "budget", "system") }

// Refusal is the error for a request that does not fit. The heap stays usable.
type Refusal struct {
	Bound     Bound
	Requested Bytes
	Live      Bytes // objects, their tables and charges; an upper bound if the request was too large to collect for
	Limit     Bytes // the size of the budget, if that is what struck
	// Where is the call that asked, in the error that a runtime gives.
	Where *Frame `json:"-"`
}

func (r *Refusal) Error() string {
	bound := fmt.Sprintf("limit %v", r.Limit)
	switch r.Bound {
	case BoundBudget:
		bound = fmt.Sprintf("shared budget of %v spent", r.Limit)
	case BoundSystem:
		bound = "refused by the operating system"
	}
	return fmt.Sprintf("%v: %v requested, %v live, %s", ErrOutOfMemory, r.Requested, r.Live, bound)
}

// Unwrap returns ErrOutOfMemory.
func (r *Refusal) Unwrap() error { return ErrOutOfMemory }
