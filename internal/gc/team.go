package gc

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenure/tenure/internal/space"
)

const (
	// parallelFrom is the old generation's size from which marking uses several processors.
	parallelFrom = 48 << 20
	maxMarkers   = 8
	// shareInterval is how much a marker does between two looks for an idle colleague.
	shareInterval work = 40_000
)

// team marks what is strongly reachable in a whole-heap pause, on several goroutines. Each has its own
// part of the mark stack, and gives the older half of it to any that runs out. Weak slots are only
// noted, for one marker to settle afterwards.
type team struct {
	busy        atomic.Int32
	idle        chan *member
	done        chan struct{}
	interrupted func() bool // any goroutine may call it
}

type member struct {
	marker
	fed chan struct{}
	_   [64]byte // keeps two members off one cache line
}

// markerCount gives how many markers a whole-heap pause should use. A heap under test uses a team
// for every other one, whatever its size.
func (h *Heap) markerCount() int {
	if h.oldSize() < parallelFrom && (!h.config.Verify || h.counts.Generations[2]%2 == 0) {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), maxMarkers, cap(h.kit.marker.stack)/(2*partsRoom))
}

// drainTogether does most of drain with a team, if one is worth having, the caller's goroutine being
// a member. An interruption leaves the rest on the stack.
func (m *marker) drainTogether(interrupted func() bool) {
	n := m.heap.markerCount()
	if n < 2 {
		return
	}
	t := &team{idle: make(chan *member, n), done: make(chan struct{}), interrupted: interrupted}
	t.busy.Store(int32(n))
	members, part := make([]member, n), cap(m.stack)/n
	for len(m.stack) > part/2 {
		last := len(m.stack) - 1
		if obj := task(m.stack[last]).object(); !m.isAlive(obj) {
			m.drop(obj, space.Grey)
		}
		m.stack = m.stack[:last]
	}
	for i := range members {
		w := &members[i]
		w.marker, w.fed = *m, make(chan struct{}, 1)
		w.team, w.weak.tracer, w.colors.Shared, w.reached = t, &w.marker, true, 0
		w.stack = m.stack[i*part : max(len(m.stack), i*part) : (i+1)*part]
	}
	var others sync.WaitGroup
	for i := range members[1:] {
		others.Go(members[i+1].run)
	}
	members[0].run()
	others.Wait()

	m.stack = m.stack[:0]
	for i := range members {
		w := &members[i]
		m.stack = append(m.stack, w.stack...)
		m.reached += w.reached
		m.dropped = m.dropped || w.dropped
		m.weak.unsettled = m.weak.unsettled || w.weak.unsettled
		m.weak.ephemerons = m.weak.ephemerons || w.weak.ephemerons
	}
}

func (w *member) run() {
	for t := w.team; ; {
		for len(w.stack) > 0 && !t.interrupted() {
			w.drainStack(shareInterval)
			t.share(&w.marker)
		}
		if t.busy.Add(-1) == 0 {
			close(t.done)
		}
		if len(w.stack) > 0 {
			return
		}
		t.idle <- w
		select {
		case <-w.fed:
		case <-t.done:
			return
		}
	}
}

// share gives half of m's tasks to an idle member, if there is one.
func (t *team) share(m *marker) {
	if len(m.stack) < 2 {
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
