// Package machine tells how much memory a process can use, for sizing a limit or a budget.
package machine

import (
	"os"

	"github.com/tenure/tenure/internal/physical"
	"github.com/tenure/tenure/stats"
)

// MemoryLimit gives the limit of the process's container, which is the lowest of its Linux control
// group and those around that. Where there is none, or the machine has less, it gives the machine's
// memory, and 0 where the system tells neither.
func MemoryLimit() stats.Bytes { return lower(groupLimit(os.DirFS("/")), physical.Memory()) }

// lower takes 0 for no limit.
func lower(a, b stats.Bytes) stats.Bytes {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
