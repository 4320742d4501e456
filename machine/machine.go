// Package machine tells how much memory a process can use, for sizing a limit or a budget.
package machine

import (
	"os"

	"github.com/tenure/tenure/stats"
)

// PhysicalMemory gives the size of the machine's memory, or 0 where the system does not say.
func PhysicalMemory() stats.Bytes { return physicalMemory() }

// MemoryLimit gives the limit of the process's container, which is the lowest of its Linux control
// group and those around that. Where there is none, or it is more than PhysicalMemory, it gives that.
func MemoryLimit() stats.Bytes { return lower(groupLimit(os.DirFS("/")), physicalMemory()) }

// lower takes 0 for no limit.
func lower(a, b stats.Bytes) stats.Bytes {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
