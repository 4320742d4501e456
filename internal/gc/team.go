package gc

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// parallelFrom is the old generation's size from which marking uses several processors.
	parallelFrom = 48 << 20
	maxMarkers   = 8
	// shareInterval is how many objects a marker scans between two looks for an idle colleague.
	shareInterval = 2048
)

// team marks what is strongly reachable, on several goroutines. Each has its own part of the mark
// stack, and gives the older half of it to any that runs out. Weak slots are only noted, for one
// marker to settle afterwards.
type team struct {
	busy atomic.Int32
	idle chan *member
	done chan struct{}
}

type member struct {
	marker
	weakSlots weakSlots
	fed       chan struct{}
	_         [64]byte // keeps two members off one cache line
}

// markerCount gives how many markers a full collection should use. A heap under test uses a team
// for every other one, whatever its size.
func (h *Heap) markerCount() int {
	if h.oldSize() < parallelFrom && (!h.config.Verify || h.counts.Generations[2]%2 == 0) {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), maxMarkers)
}

// drainTogether does most of drain with n markers, the caller's goroutine being one.
func (m *marker) drainTogether(n int) {
	t := &team{idle: make(chan *member, n), done: make(chan struct{})}
	t.busy.Store(int32(n))
	members, part := make([]member, n), cap(m.stack)/n
	for i := range members {
		w := &members[i]
		w.marker, w.fed = *m, make(chan struct{}, 1)
		w.weakSlots = weakSlots{heap: m.heap, tracer: &w.marker}
		w.team, w.weak = t, &w.weakSlots
		w.stack = m.stack[i*part : min(max(len(m.stack), i*part), (i+1)*part) : (i+1)*part]
	}
	for _, root := range m.stack[min(len(m.stack), n*part):] {
		m.drop(addr(root))
	}
	var others sync.WaitGroup
	for i := range members[1:] {
		others.Go(members[i+1].work)
	}
	members[0].work()
	others.Wait()

	m.stack = m.stack[:0]
	for i := range members {
		w := &members[i]
		m.dropped = m.dropped || w.dropped
		m.weak.unsettled = m.weak.unsettled || w.weak.unsettled
		m.weak.ephemerons = m.weak.ephemerons || w.weak.ephemerons
	}
}

func (w *member) work() {
	for t := w.team; ; {
		w.drainStack()
		if t.busy.Add(-1) == 0 {
			close(t.done)
		}
		t.idle <- w
		select {
		case <-w.fed:
		case <-t.done:
			return
		}
	}
}

// share gives half of m's tasks to an idle member, if there is a team and it has one.
func (t *team) share(m *marker) {
	if t == nil || len(m.stack) < 2 {
		return
	}
	select {
	case w := <-t.idle:
		t.busy.Add(1)
		half := len(m.stack) / 2
		w.stack = append(w.stack, m.stack[:half]...)
		m.stack = slices.Delete(m.stack, 0, half)
		w.fed <- struct{}{}
	default:
	}
}
