package httpdebug

import (
	"sync"
	"time"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/stats"
)

// resolution keeps a heap's history to about 50 KB, and its refusals to as much again.
const resolution = 256

// member is one heap. Nothing in it refers strongly to the heap.
type member struct {
	id       heapID
	name     string
	group    *group
	heap     weak.Pointer[tenure.Heap]
	added    time.Time
	profiles profiles
	retired  chan struct{} // closed once the heap has closed or been dropped

	// mu is taken during collections, so its holder must wait for no heap.
	mu       sync.Mutex
	activity *report.Activity
	requests analyser.Census // the large ones that were refused
	last     stats.Heap      // all that is left of a heap that is dropped
}

func newMember(id heapID, name string, g *group, heap weak.Pointer[tenure.Heap]) *member {
	return &member{
		id: id, name: name, group: g, heap: heap, added: time.Now(), retired: make(chan struct{}),
		profiles: profiles{heap: heap}, activity: report.NewActivity(resolution),
	}
}

// begin opens the history, and watches for refusals.
func (m *member) begin(heap *tenure.Heap) error {
	if _, err := m.measure(heap); err != nil {
		return err
	}
	m.activity.CountRefusals(m.counters().Counts.Refusals)
	return (*gc.Heap)(heap).OnRefusal(m.refused)
}

func (m *member) isRetired() bool {
	select {
	case <-m.retired:
		return true
	default:
		return false
	}
}

func (m *member) collected(e stats.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	m.activity.Collection(time.Since(m.added), e)
}

func (m *member) refused(t *gc.Thread, figures stats.Refusal, room stats.Room) {
	location := bridge.Location(t)
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Since(m.added)
	m.activity.Sizes(now, room.Generations(), room.Committed, room.Limit)
	m.activity.Refusal(now, figures, location)
	m.requests.AddRefusal(figures, location)
}

// refresh reads the heap's counters, which waits for nothing. mu is held.
func (m *member) refresh() {
	if heap := m.heap.Value(); heap != nil {
		m.last, _ = heap.Stats(stats.WantCounts | stats.WantMemory) // a closed heap still gives its counters
	}
}

func (m *member) counters() stats.Heap {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	return m.last
}

// measure gives the heap's room, and adds its sizes to its history.
func (m *member) measure(heap *tenure.Heap) (stats.Room, error) {
	room, err := heap.Room()
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.activity.Sizes(time.Since(m.added), room.Generations(), room.Committed, room.Limit)
	}
	return room, err
}

func (m *member) history() *report.Activity {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.activity.Clone()
}
