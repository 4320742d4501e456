package httpdebug

import (
	"sync"
	"time"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/stats"
)

// resolution keeps a heap's history to about 50 KB.
const resolution = 256

// member is one heap. Nothing in it refers strongly to the heap.
type member struct {
	id       heapID
	name     string
	group    *group
	heap     weak.Pointer[tenure.Heap]
	added    time.Time
	profiles profiles

	// mu is taken during collections, so its holder must wait for no heap.
	mu       sync.Mutex
	activity *report.Activity
	last     stats.Heap // all that is left of a heap that is dropped
}

func newMember(id heapID, name string, g *group, heap weak.Pointer[tenure.Heap]) *member {
	return &member{
		id: id, name: name, group: g, heap: heap, added: time.Now(),
		profiles: profiles{heap: heap}, activity: report.NewActivity(resolution),
	}
}

func (m *member) collected(e stats.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	m.activity.Collection(time.Since(m.added), e)
}

// refresh reads the heap's counters, which waits for nothing. mu is held.
func (m *member) refresh() {
	if heap := m.heap.Value(); heap != nil {
		m.last, _ = heap.Stats(stats.WantCounts | stats.WantMemory) // a closed heap still gives its counters
	}
	// No event tells of a refusal, but one usually comes straight after a collection.
	m.activity.Refusals(0, m.last.Counts.Refusals)
}

// sample gives the heap's counters, and adds its sizes to its history.
func (m *member) sample() stats.Heap {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refresh()
	memory := m.last.Memory
	memory.Generations[2] += memory.LargeObjects
	m.activity.Sizes(time.Since(m.added), memory.Generations, memory.Committed, memory.Limit)
	return m.last
}

func (m *member) history() *report.Activity {
	m.sample()
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.activity.Clone()
}
