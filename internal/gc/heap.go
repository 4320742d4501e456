package gc

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// SpecialCount is the number of special objects.
const SpecialCount = 96

// Heap is one guest's memory. It exports no field, because tenure.Heap is defined as this type.
type Heap struct {
	// Set once.
	config  Config
	spaces  *space.Spaces
	mem     object.Memory
	cleanup runtime.Cleanup

	kit *kit // nil once it is closed

	// Protected by the world lock.
	world                    world
	policy                   policy
	active                   int     // the aging half in use
	claims                   []claim // of the nursery
	shuffled                 bool    // the claims are not in order of address
	sharedBuffer             size    // a full buffer while several threads allocate, or 0
	charged                  size
	isMarginWaived           bool // for the request under way
	subscribers              []*subscriber
	onRefusal                []RefusalWatcher
	lastRefusal              *stats.Refusal
	onClose                  []func()
	ignoredAt                uint64 // one more than the safepoints, when it last did not give way to its budget
	pinQueue                 pinQueue
	cycle                    cycle
	pacer                    pacer
	work, sliceEnd           work // all that pauses have done, and where the slice under way ends
	collectedYoung           bool // in this pause
	unaided                  int  // threads
	aged                     size // all that the old generation has taken in
	counts                   stats.Counts
	promoted                 [2]stats.Bytes
	allocated                size // outside the current buffers
	seenAllocated            size // with some of those, when they could last be read
	stressed, stressedCycles int  // pauses for stress, outside cycles and within

	// Changed only while the threads are stopped.
	shared     bool // it has had more than one thread
	observer   Observer
	timekeeper Timekeeper

	// Protected by the table lock.
	tables     sync.Mutex
	handles    handleTable
	pins       pinTable
	hosts      hostTable
	identities identityTable

	report    report
	callbacks callbacks
	asking    atomic.Bool // it holds its world lock, and wants its budget to make room
	loans     atomic.Int64
	safeTier  safeTier
}

// New makes a heap.
func New(config Config) (*Heap, error) {
	config, spaces, err := config.reserve()
	if err != nil {
		return nil, err
	}
	h := &Heap{config: config, spaces: spaces, mem: spaces.Memory, kit: takeKit()}
	h.kit.copier.heap, h.kit.marker.heap, h.kit.evacuator.heap, h.cycle.heap = h, h, h, h
	h.setLimit(size(config.Limit))
	if spaces.Account.Used > spaces.Account.Limit/2 {
		spaces.Trim() // a pooled mapping comes with its pages
	}
	if !spaces.SetAsideWorkSpace() && (!config.Budget.reclaim(h, size(MinLimit)) || !spaces.SetAsideWorkSpace()) {
		refusal := h.refusal(size(MinLimit), spaces.Account.Struck)
		_ = spaces.Free() // the refusal is the error that matters
		return nil, refusal
	}
	spaces.Account.Peak = spaces.Account.Used
	h.startPolicy()
	h.publish()
	h.cleanup = runtime.AddCleanup(h, releaseDropped, spaces)
	config.Budget.join(h)
	return h, nil
}

var dropped atomic.Int64

func releaseDropped(spaces *space.Spaces) {
	_ = spaces.Free() // nobody is left to tell
	dropped.Add(1)
}

// Dropped counts the heaps that were released by Go's collector and not by Close.
func Dropped() int64 { return dropped.Load() }

// Close gives back all of the heap's memory. It waits for the threads to stop.
func (h *Heap) Close() error {
	if err := h.enter(); err != nil {
		return err
	}
	if k := h.timekeeper; k != nil {
		Stopped{h}.SetTimekeeper(nil)
		k.Closed()
	}
	for _, t := range h.world.threads {
		t.retireBuffer() // so that its objects count
	}
	h.publish()
	h.world.closed = true
	for _, t := range h.world.threads {
		t.state.Or(threadClosed)
		t.Zone, t.bufferEnd, t.Specials = Zone{}, 0, nil
	}
	h.cleanup.Stop()
	h.kit.standing.forget(h)
	h.config.Budget.leave(h)
	h.spaces.Account.Give(h.charged)
	if h.cycle.step != idle {
		h.spaces.Soiled = true
	}
	err := h.releaseMapping()
	h.hosts, h.handles, h.identities, h.subscribers = hostTable{}, handleTable{}, identityTable{}, nil
	h.kit.handOn()
	h.kit = nil
	h.report.close()
	onClose := h.onClose
	h.leave()
	for _, f := range onClose {
		f()
	}
	return err
}

// OnClose arranges for Close to call f once the heap is closed.
func (h *Heap) OnClose(f func()) error {
	return h.locked(func() { h.onClose = append(h.onClose, f) })
}

// lockTables takes the table lock if the heap needs it. The caller is a running thread, so shared
// cannot change before unlockTables.
func (h *Heap) lockTables() {
	if h.shared {
		h.tables.Lock()
	}
}

func (h *Heap) unlockTables() {
	if h.shared {
		h.tables.Unlock()
	}
}
