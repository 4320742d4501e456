// Package osmem reserves address space and moves pages in and out of it.
//
// Each system supplies the same five calls, on page-aligned ranges:
//
//   - Reserve takes address space, which costs no memory.
//   - Commit makes a range usable. It reads as zeroes at first.
//   - Release gives a committed range's pages back. After the next Commit it reads as zeroes.
//   - AdviseHuge says whether a range may use huge pages. At first none may.
//   - Free ends a reservation.
package osmem

import "os"

// PageSize is the unit of every range.
var PageSize = os.Getpagesize()

// HugePageSize is the alignment at which AdviseHuge pays.
const HugePageSize = 2 << 20
