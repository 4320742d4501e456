package space

import "github.com/tenure/tenure/stats"

// Lender is a supply of memory that several heaps share.
type Lender interface {
	// Borrow takes n bytes, or reports false. With force it takes them even if it overdraws.
	Borrow(n stats.Bytes, force bool) bool
	Return(n stats.Bytes)
	// Allowance gives how much more a borrower that holds so much may take.
	Allowance(held stats.Bytes) stats.Bytes
}

// Account counts a heap's real memory against its limit.
type Account struct {
	Limit  size
	Lender Lender // may be nil
	// Reserve is a part of the limit that is withheld, to be opened for the error path.
	Reserve size
	// Overdraft lets every request pass. Compaction sets it while it moves pages' worth of
	// objects into released pages, just before it releases as many.
	Overdraft bool
	// keepsTables has the idle pages at the end of a space go back as holes.
	keepsTables bool

	Used, Peak size
	Struck     stats.Bound // what the last failure ran into
}

// Take counts n more bytes, or reports false.
func (a *Account) Take(n size) bool {
	if !a.Overdraft && a.Used+n+a.Reserve > a.Limit {
		a.Struck = stats.BoundLimit
		return false
	}
	if a.Lender != nil && (!a.Overdraft && n > a.allowance() || !a.Lender.Borrow(stats.Bytes(n), a.Overdraft)) {
		a.Struck = stats.BoundBudget
		return false
	}
	a.Used += n
	a.Peak = max(a.Peak, a.Used)
	return true
}

func (a *Account) allowance() size { return size(a.Lender.Allowance(stats.Bytes(a.Used))) }

// Give counts n bytes fewer.
func (a *Account) Give(n size) {
	a.Used -= n
	if a.Lender != nil {
		a.Lender.Return(stats.Bytes(n))
	}
}

// Capacity gives the most that Used could reach now, and what bounds it.
func (a *Account) Capacity() (size, stats.Bound) {
	if a.Lender != nil {
		if shared := a.Used + a.allowance(); shared < a.Limit {
			return shared, stats.BoundBudget
		}
	}
	return a.Limit, stats.BoundLimit
}
