package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sort"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/machine"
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

// heapConfig sets the ceiling to physical memory, or to the limit if that is more, but reserves at
// most half of the address space that the process may have.
func heapConfig(limit, nursery stats.Bytes) (tenure.Config, error) {
	if limit != 0 && (limit < smallestHeap || limit > largestHeap) {
		return tenure.Config{}, fmt.Errorf("--max-heap must be between %v and %v, and is %v", smallestHeap, largestHeap, limit)
	}
	physical := cmp.Or(machine.PhysicalMemory(), assumedMemory)
	config := tenure.Config{Limit: limit, Ceiling: min(max(physical, limit), largestHeap), Nursery: nursery}
	reserved, err := config.Reserved()
	if err != nil {
		return config, fmt.Errorf("--nursery: %s", describe(err))
	}
	space, isBounded := addressSpace()
	if !isBounded || reserved <= space/2 {
		return config, nil
	}
	mebibytes := sort.Search(int(config.Ceiling/stats.MiB), func(i int) bool {
		reserved, _ := tenure.Config{Ceiling: stats.Bytes(i+1) * stats.MiB, Nursery: nursery}.Reserved()
		return reserved > space/2
	})
	if config.Ceiling = stats.Bytes(mebibytes) * stats.MiB; config.Ceiling < max(limit, stats.MiB) {
		return config, fmt.Errorf("%v of address space (ulimit -v) allows a heap of at most %v: raise that, or lower --max-heap", space, config.Ceiling)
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
// the compiler as soon as that is done, so Go must give it back just as soon.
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
