package runner

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/physical"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

const (
	smallestHeap   = 512 * stats.KiB
	largestHeap    = 256 * stats.GiB
	assumedMemory  = 4 * stats.GiB  // where the system does not say
	processMemory  = 16 * stats.MiB // the program, and Go's own heap
	goGarbageLimit = stats.MiB
	goWorkingSet   = 4 * stats.MiB // Go's collector keeps small garbage within this by itself
)

// UnlimitedCeiling is how far a heap without a limit may grow. Tests under an emulator lower it.
var UnlimitedCeiling = cmp.Or(physical.Memory(), assumedMemory)

// heapConfig gives a heap with a limit the ceiling that the library would, and any other all of physical
// memory. Either leaves Go a quarter of the address space that the system would still grant, or an
// eighth if the limit needs the rest.
func heapConfig(limit, nursery stats.Bytes) (tenure.Config, error) {
	if limit != 0 && (limit < smallestHeap || limit > largestHeap) {
		return tenure.Config{}, fmt.Errorf("--max-heap must be between %v and %v, and is %v", smallestHeap, largestHeap, limit)
	}
	config := tenure.Config{Limit: limit, Nursery: nursery}
	if _, err := config.Reserved(); err != nil {
		return config, fmt.Errorf("--nursery: %s", describe(err))
	}
	config.Ceiling = min(cmp.Or(4*limit, UnlimitedCeiling), largestHeap)
	probed := min(2*config.Ceiling, largestHeap)
	if highest := gc.HighestCeiling(probed, nursery); highest < probed {
		config.Ceiling = max(min(config.Ceiling, highest/4*3), min(limit, highest/8*7))
	}
	if config.Ceiling < max(limit, smallestHeap) {
		return config, fmt.Errorf("the system grants address space for a heap of at most %v: raise ulimit -v and ulimit -d, or lower --max-heap", config.Ceiling)
	}
	return config, nil
}

// defaultLimit is none outside a container. The kernel kills a process that passes its container's
// limit, so some of that is left for what the heap's limit does not cover.
func defaultLimit(container, physical stats.Bytes) stats.Bytes {
	if container == physical {
		return 0
	}
	return max(container-max(container/10, processMemory), container/4, smallestHeap)
}

// keepGoMemorySmall keeps the process near its limit. The heap may reuse memory that was charged for
// Go's as soon as that is garbage, so Go must give it back just as soon.
func keepGoMemorySmall(options *lua.Options) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	var garbage stats.Bytes
	options.OnGoGarbage = func(n stats.Bytes) {
		if garbage += n; garbage > goGarbageLimit {
			garbage = 0
			if goResident() > goWorkingSet {
				debug.FreeOSMemory()
			}
		}
	}
}

// goResident gives the memory that Go's own heap has not given back.
func goResident() stats.Bytes {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return stats.Bytes(m.HeapSys - m.HeapReleased)
}
