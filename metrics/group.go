package metrics

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

// group is the heaps that share a label.
type group struct {
	pauses [stats.Operations]prometheus.Observer
	cycles prometheus.Observer
	made   time.Time

	// mu is taken during collections, so its holder must wait for no heap.
	mu      sync.Mutex
	members map[weak.Pointer[tenure.Heap]]*member
	counted totals // what events have told, and the counters of the heaps that have gone
}

// member is what was last read from a heap, which is all that is left of one that is dropped.
type member struct {
	last          stats.Heap
	cycles        pause.Follower
	pinnedObjects int
	pinnedBytes   stats.Bytes
}

func newGroup(name string, pauses, cycles *prometheus.HistogramVec) *group {
	g := &group{cycles: cycles.WithLabelValues(name), made: time.Now(), members: map[weak.Pointer[tenure.Heap]]*member{}}
	for op := range stats.Operation(stats.Operations) {
		g.pauses[op] = pauses.WithLabelValues(name, generationOf(op))
	}
	return g
}

func (g *group) add(h *tenure.Heap) error {
	key, m := weak.Make(h), new(member)
	g.mu.Lock()
	_, known := g.members[key]
	if !known {
		g.members[key] = m
	}
	g.mu.Unlock()
	if known {
		return nil
	}
	cancel, err := h.Subscribe(func(e stats.Event) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.count(m, &e)
		m.refresh(key.Value())
	})
	onDrop := runtime.AddCleanup(h, g.retire, key)
	if err == nil {
		err = (*gc.Heap)(h).OnClose(func() {
			g.retire(key)
			onDrop.Stop()
			runtime.KeepAlive(h)
		})
	}
	if err != nil {
		cancel()
		onDrop.Stop()
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.members, key)
	}
	return err
}

// count takes a pause of m's heap. mu is held.
func (g *group) count(m *member, e *stats.Event) {
	g.pauses[e.Operation].Observe(e.Total.Seconds())
	g.counted.phases.Add(pause.PhasesOf(e))
	if e.Operation != stats.OpSlice { // most slices move nothing, and look for no pins
		m.pinnedObjects, m.pinnedBytes = e.PinnedObjects, e.PinnedBytes
	}
	if !m.cycles.Follow(e.Start.Sub(g.made)+e.Total, e) {
		return
	}
	if g.cycles.Observe(m.cycles.Cycle.Length().Seconds()); m.cycles.Cycle.Overtaken {
		g.counted.overtakenCycles++
	} else {
		g.counted.finishedCycles++
	}
}

func (m *member) refresh(h *tenure.Heap) {
	if h != nil {
		m.last, _ = h.Stats(stats.WantCounts | stats.WantMemory) // a closed heap still gives its counters
	}
}

func (g *group) retire(key weak.Pointer[tenure.Heap]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if m := g.members[key]; m != nil {
		m.refresh(key.Value())
		g.counted.addCounters(m)
		delete(g.members, key)
	}
}

func (g *group) read() *totals {
	threads := g.countThreads() // first, since that brings what they have allocated up to date
	g.mu.Lock()
	defer g.mu.Unlock()
	sum := g.counted
	for key, m := range g.members {
		m.refresh(key.Value())
		sum.addCounters(m)
		sum.addGauges(m)
	}
	sum.threads += threads
	return &sum
}

func (g *group) countThreads() (n int64) {
	g.mu.Lock()
	keys := slices.Collect(maps.Keys(g.members))
	g.mu.Unlock()
	for _, key := range keys {
		if h := key.Value(); h != nil {
			threads, _ := h.Threads() // one that is closed or stalled counts for none
			n += int64(len(threads))
		}
	}
	return n
}
