// Package osmem reserves address space and moves pages in and out of it.
//
// Each system supplies the same five calls, on page-aligned ranges:
//
//   - Reserve takes address space, which costs no memory. Where there are huge pages it is aligned for them.
//   - Commit makes a range usable. It reads as zeroes at first.
//   - Release gives a committed range's pages back. After the next Commit it reads as zeroes.
//   - AdviseHuge says whether a range may use huge pages. At first none may.
//   - Free ends a reservation.
package osmem

import (
	"os"
	"unsafe"
)

// PageSize is the unit of every range.
var PageSize = os.Getpagesize()

// HugePageSize is the alignment at which AdviseHuge pays.
const HugePageSize = 2 << 20

// CanReserve reports whether Reserve would succeed now. Trying is the one way to learn of every bound:
// the process's limits, the system's commit limit, and the width of an address.
func CanReserve(size int) bool {
	b, err := Reserve(size)
	return err == nil && Free(b) == nil
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
