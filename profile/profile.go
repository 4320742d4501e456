package profile

import (
	"errors"
	"sync"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Errors of this package.
var (
	ErrRunning = errors.New("profile: the heap is being profiled already")
	ErrStopped = errors.New("profile: it has stopped")
)

// Profile watches one heap, until Stop or until the heap closes. Its totals stay readable afterwards,
// and it then holds neither the heap nor the object map. Any goroutine may use it.
type Profile struct {
	options Options
	start   trace.Start

	// interval changes only while the threads are stopped, and with mu held.
	interval stats.Bytes

	// mu protects the rest. Whoever holds it never waits for the heap.
	mu      sync.Mutex
	heap    *gc.Heap // nil once it has stopped
	world   gc.Stopped
	memory  object.Memory
	unwatch func()

	objects  objectMap
	sites    siteTable
	outputs  outputs
	clock    clock
	recorded recorded
	scratch  scratch
}

// scratch holds the frequent records, so that lending one allocates nothing.
type scratch struct {
	allocation trace.Allocation
	move       trace.Move
	free       trace.Free
	collection trace.Collection
}

// Start begins to profile a heap, which may be in use. A heap has one profile at a time.
// The objects that exist already are tracked like new ones, at sites without frames.
func Start(heap *tenure.Heap, options Options) (*Profile, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	p := &Profile{options: options}
	err := (*gc.Heap)(heap).Inspect(func(world gc.Stopped) error {
		if world.Observer() != nil {
			return ErrRunning
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.begin((*gc.Heap)(heap), world)
		p.drainRing() // so that the file is a trace from the start
		p.trackExisting()
		p.flush()
		p.unwatch = world.Watch((*observer)(p), p.collected, p.heapClosed)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Profile) begin(heap *gc.Heap, world gc.Stopped) {
	room := world.Room()
	p.heap, p.world, p.memory = heap, world, heap.Memory()
	p.interval = p.options.intervalFor(room.Limit)
	p.start = trace.Start{Time: time.Now(), Name: p.options.Name, Sample: p.interval, Limit: room.Limit}
	p.clock.last = p.start.Time
	p.objects = newObjectMap(p.options.Exact)
	p.sites = newSiteTable(p.emit, p.options.Exact)
	p.outputs = newOutputs(p.options)
	p.emit(new(p.start))
	p.emit(generationsOf(room))
}

// Of gives the profile that is running on a heap, or nil.
func Of(heap *tenure.Heap) *Profile {
	o, _ := (*gc.Heap)(heap).Observer() // a closed heap has none
	running, _ := o.(*observer)
	return (*Profile)(running)
}

// whileStopped runs f with the threads stopped and mu held, unless the profile has stopped.
func (p *Profile) whileStopped(f func() error) error {
	p.mu.Lock()
	heap := p.heap
	p.mu.Unlock()
	if heap == nil {
		return ErrStopped
	}
	err := heap.Inspect(func(world gc.Stopped) error {
		defer timeAsSnapshot(world)()
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.heap == nil {
			return ErrStopped
		}
		return f()
	})
	if errors.Is(err, tenure.ErrClosed) {
		p.heapClosed() // Close may not have come to it yet
		return ErrStopped
	}
	return err
}

// Stop ends the trace and frees the object map. It returns the errors of Options.Trace and
// Options.Sink, as often as it is called. Closing the heap stops its profile too.
func (p *Profile) Stop() error {
	err := p.whileStopped(func() error {
		p.tick()
		p.emit(generationsOf(p.world.Room()))
		p.emitGauges()
		p.unwatch()
		p.end()
		return nil
	})
	if err != nil && !errors.Is(err, ErrStopped) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.outputs.err
}

func (p *Profile) heapClosed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.heap != nil {
		p.tick()
		p.end()
	}
}

func (p *Profile) end() {
	p.closeOutputs()
	p.clock.stop()
	p.heap, p.world, p.memory, p.unwatch = nil, gc.Stopped{}, object.Memory{}, nil
	p.objects = objectMap{}
	p.sites.dropIndexes()
}

// Sites gives the totals of each site, with the most live bytes first. Live means not yet freed.
// After the profile has stopped, they are the totals at that moment. It stops no thread.
func (p *Profile) Sites() []trace.Site {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sites []trace.Site
	p.sites.eachTotal(func(total *trace.SiteTotal) {
		sites = append(sites, p.sites.definitions.Site(total.Stack, total.Totals))
	})
	trace.SortSites(sites)
	return sites
}
