package lua

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

// Go's collector releases a state that is dropped, but is not paced by a heap's memory, which it cannot see.
// So that is counted here, and Go is made to collect about when it would if the memory were its own.

const (
	// leastFootprint stands for a small heap's pages, and for its share of the process's address space.
	leastFootprint = 256 * tenure.KiB
	// leastDebt is the least growth that is worth a collection of Go's.
	leastDebt = 32 * tenure.MiB
)

// unreleased is the memory of all heaps, and the least that it has been since Go was last made to collect.
var unreleased, leastUnreleased atomic.Int64

// heapCount is the number of those heaps, and releases of those that have gone.
var heapCount, releases atomic.Int64

// footprint is one heap's part of that.
type footprint struct {
	counted *counts // apart from the machine, for the cleanup
	cleanup runtime.Cleanup
	epoch   uint64 // of the heap, when it was counted
}

// counts has its parts of unreleased and of proxyDebts.
type counts struct{ heap, proxies atomic.Int64 }

func (m *machine) startFootprint() {
	m.counted = new(counts)
	recount(m.counted, leastFootprint)
	heapCount.Add(1)
	m.cleanup = runtime.AddCleanup(m.heap, uncount, m.counted)
}

func (m *machine) endFootprint() {
	m.cleanup.Stop()
	uncount(m.counted)
}

func (m *machine) countFootprint() {
	if heap, err := m.heap.Stats(stats.WantMemory); err == nil {
		recount(m.counted, max(heap.Memory.Committed, leastFootprint))
	}
}

func uncount(counted *counts) {
	proxyDebts.Add(-counted.proxies.Swap(0))
	recount(counted, 0)
	heapCount.Add(-1)
	releases.Add(1)
}

func recount(counted *counts, size stats.Bytes) {
	if total := unreleased.Add(int64(size) - counted.heap.Swap(int64(size))); total < leastUnreleased.Load() {
		leastUnreleased.Store(total)
	}
}

// isWorthCollecting reports whether memory that Go may have dropped has doubled, and outgrown Go's own,
// less what is there only for the sake of it.
func isWorthCollecting(now, least, inGo stats.Bytes) bool {
	debt := now - 2*least
	return debt > leastDebt && debt > stats.Bytes(readMetric("/gc/heap/live:bytes"))-inGo
}

func readMetric(name string) uint64 {
	sample := [1]metrics.Sample{{Name: name}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}

func paceDroppedStates() {
	if isWorthCollecting(stats.Bytes(unreleased.Load()), stats.Bytes(leastUnreleased.Load()), 0) {
		releaseDroppedStates()
	}
}

// releaseDroppedStates waits for the cleanups. They run in the background, behind the program's own, which may block.
func releaseDroppedStates() {
	const longestWait = time.Second
	leastUnreleased.Store(unreleased.Load())
	runtime.GC()
	queued, start := readMetric("/gc/cleanups/queued:cleanups"), time.Now()
	for readMetric("/gc/cleanups/executed:cleanups") < queued && time.Since(start) < longestWait {
		time.Sleep(100 * time.Microsecond)
	}
}
