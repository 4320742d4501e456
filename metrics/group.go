package metrics

import (
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"weak"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// group is the heaps that share a label.
type group struct {
	pauses [3]prometheus.Observer // by generation

	// mu is taken during collections, so its holder must wait for no heap.
	mu      sync.Mutex
	members map[weak.Pointer[tenure.Heap]]*member
	retired totals // the counters of the heaps that have gone
}

// member is what was last read from a heap, which is all that is left of one that is dropped.
type member struct {
	last          stats.Heap
	pinnedObjects int
	pinnedBytes   stats.Bytes
}

func newGroup(name string, pauses *prometheus.HistogramVec) *group {
	g := &group{members: map[weak.Pointer[tenure.Heap]]*member{}}
	for generation := range g.pauses {
		g.pauses[generation] = pauses.WithLabelValues(name, strconv.Itoa(generation))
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
		g.pauses[e.Operation.Generation()].Observe(e.Total.Seconds())
		g.mu.Lock()
		defer g.mu.Unlock()
		m.pinnedObjects, m.pinnedBytes = e.PinnedObjects, e.PinnedBytes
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
		g.retired.addCounters(m)
		delete(g.members, key)
	}
}

func (g *group) read() *totals {
	g.mu.Lock()
	sum, keys := g.retired, slices.Collect(maps.Keys(g.members))
	for key, m := range g.members {
		m.refresh(key.Value())
		sum.addCounters(m)
		sum.addGauges(m)
	}
	g.mu.Unlock()
	for _, key := range keys {
		if h := key.Value(); h != nil {
			threads, _ := h.Threads() // one that is closed or stalled counts for none
			sum.threads += int64(len(threads))
		}
	}
	return &sum
}
