package profile_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

var (
	blobType = tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail})
	nodeType = tenure.MustType(tenure.TypeSpec{Name: "node", Slots: []string{"next"}, Tail: tenure.SlotsTail})
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func newHeap(t *testing.T, config tenure.Config) *tenure.Heap {
	heap := must(tenure.New(config))
	t.Cleanup(func() { _ = heap.Close() })
	return heap
}

// guest is a raw thread that is parked between its calls.
type guest struct{ *raw.Thread }

func newGuest(heap *tenure.Heap) guest {
	g := guest{must(raw.NewThread(heap, "guest"))}
	g.do(func() { g.PushFrame("main", "guest.src", 0) })
	return g
}

func (g guest) do(f func()) {
	check(g.Unpark())
	defer g.Park()
	f()
}

func blob(length int) raw.Blueprint { return raw.BlueprintOf(blobType).WithLength(length) }

func byLocation(sites []trace.Site) map[string]trace.Totals {
	totals := map[string]trace.Totals{}
	for _, site := range sites {
		sum := totals[site.Location]
		sum.Add(site.Totals)
		totals[site.Location] = sum
	}
	return totals
}

func line(n int) string { return fmt.Sprint("guest.src:", n) }

func replay(file []byte, sink trace.Sink) error {
	return must(trace.NewReader(bytes.NewReader(file))).Copy(sink)
}

func totalsIn(file []byte) map[string]trace.Totals {
	var tally trace.Tally
	check(replay(file, &tally))
	return byLocation(tally.Sites())
}

func dumped(p *profile.Profile) map[string]trace.Totals {
	var tally trace.Tally
	check(p.Dump(&tally))
	return byLocation(tally.Sites())
}

// strictSink fails on an event that does not follow from those before it.
type strictSink map[trace.ObjectID]stats.Space

func (s strictSink) Write(r trace.Record) error {
	take := func(id trace.ObjectID, arena stats.Space) error {
		if at, ok := s[id]; !ok || at != arena {
			return fmt.Errorf("%+v: no such object", r)
		}
		delete(s, id)
		return nil
	}
	put := func(id trace.ObjectID, arena stats.Space) error {
		if _, taken := s[id]; taken {
			return fmt.Errorf("%+v: the id is in use", r)
		}
		s[id] = arena
		return nil
	}
	switch r := r.(type) {
	case *trace.Allocation:
		return put(r.Object, r.Arena)
	case *trace.Move:
		return errors.Join(take(r.From, r.FromArena), put(r.To, r.ToArena))
	case *trace.Free:
		return take(r.Object, r.Arena)
	case *trace.DeleteArena:
		for id, arena := range s {
			if arena == r.Arena {
				delete(s, id)
			}
		}
	}
	return nil
}

type modelObject struct {
	handle raw.Handle
	line   int
	size   stats.Bytes
	pinned bool
}

// model allocates and drops objects in every space, and counts them itself.
type model struct {
	guest
	random *rand.Rand
	live   []modelObject
	want   map[string]trace.Totals
}

func (m *model) ref(o modelObject) raw.Ref {
	v, _ := m.LoadHandle(o.handle)
	return v.Ref()
}

func (m *model) allocate() {
	place, length := m.New, m.random.IntN(200)
	switch m.random.IntN(40) {
	case 0:
		place = m.NewTenured
	case 1:
		place = m.NewCode
	case 2:
		length = m.random.IntN(300_000) * m.random.IntN(2)
	}
	o := modelObject{line: 1 + m.random.IntN(12), size: stats.Bytes(blob(length).Size()), pinned: m.random.IntN(200) == 0}
	m.SetLine(o.line)
	obj := must(place(blob(length)))
	if o.handle = m.NewHandle(obj.Value(), "model"); o.pinned {
		m.Pin(obj)
	}
	m.live = append(m.live, o)
	m.count(o, trace.Totals{LiveObjects: 1, LiveBytes: o.size, AllocatedObjects: 1, AllocatedBytes: o.size})
}

func (m *model) count(o modelObject, change trace.Totals) {
	change.Add(m.want[line(o.line)])
	m.want[line(o.line)] = change
}

func (m *model) drop() {
	i := m.random.IntN(len(m.live))
	o := m.live[i]
	if o.pinned {
		check(m.Unpin(m.ref(o)))
	}
	m.ReleaseHandle(o.handle)
	m.live[i], m.live = m.live[len(m.live)-1], m.live[:len(m.live)-1]
	m.count(o, trace.Totals{LiveObjects: -1, LiveBytes: -o.size})
}

func expectTotals(t *testing.T, what string, got, want map[string]trace.Totals) {
	t.Helper()
	if got, want := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); got != want {
		t.Fatalf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func TestExactCountsMatchAModelThroughEveryOperation(t *testing.T) {
	for seed, ring := range []stats.Bytes{0, trace.MinRing, 0} {
		heap := newHeap(t, tenure.Config{Nursery: 64 * stats.KiB})
		var file bytes.Buffer
		strict := strictSink{}
		p := must(profile.Start(heap, profile.Options{Exact: true, Trace: &file, Ring: ring, Sink: strict}))
		m := &model{guest: newGuest(heap), random: rand.New(rand.NewPCG(uint64(seed), 0)), want: map[string]trace.Totals{}}
		for round := range 48 {
			op := stats.Operation(round % stats.Operations)
			m.do(func() {
				for range 400 {
					if m.allocate(); m.random.IntN(10) < 8 {
						m.drop()
					}
				}
				check(m.Collect(op))
				for _, o := range m.live {
					if found, ok := p.Lookup(trace.ObjectID(m.ref(o))); !ok || found.Site.Location != line(o.line) || found.Size != o.size {
						t.Fatalf("after %v, the map has %v for %+v", op, found, o)
					}
				}
			})
			expectTotals(t, fmt.Sprint("reachable after ", op), dumped(p), m.want)
			if op >= stats.OpFull {
				expectTotals(t, fmt.Sprint("not freed after ", op), byLocation(p.Sites()), m.want)
				if s := p.MapStats(); s.Entries != len(m.live) || len(strict) != len(m.live) || s.Load > 0.5 || s.MeanProbes < 1 || s.MeanProbes > 2 {
					t.Fatalf("%+v, and %d by the events, for %d objects", s, len(strict), len(m.live))
				}
			}
		}
		check(p.Stop())
		expectTotals(t, "by the trace's events", totalsIn(file.Bytes()), m.want)
		if ring != 0 && file.Len() > 2*int(ring) {
			t.Errorf("a ring of %v wrote %d bytes", ring, file.Len())
		}
	}
}

func TestSampledEstimatesAreUnbiased(t *testing.T) {
	const interval, bytesEach = 4 * stats.KiB, 16 * stats.MiB // 4,096 samples: 10% is six deviations
	heap := newHeap(t, tenure.Config{})
	p, g := must(profile.Start(heap, profile.Options{Sample: interval})), newGuest(heap)
	lengths := []int{8, 248, 4088, 16376}
	g.do(func() {
		for range bytesEach / (16 * stats.KiB) {
			for i, length := range lengths {
				g.SetLine(i + 1)
				for range 16384 / (length + 8) {
					must(g.New(blob(length)))
				}
			}
		}
	})
	totals := byLocation(p.Sites())
	for i, length := range lengths {
		got := totals[line(i+1)]
		for _, ratio := range []float64{float64(got.AllocatedBytes), float64(got.AllocatedObjects) * float64(length+8)} {
			if math.Abs(ratio/float64(bytesEach)-1) > 0.1 {
				t.Errorf("objects of %d bytes: %+v, want %v", length+8, got, bytesEach)
			}
		}
	}
}

func TestDefaultIntervalFollowsTheLimit(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: stats.GiB})
	p := must(profile.Start(heap, profile.Options{}))
	before := p.Interval()
	check(heap.SetLimit(8 * stats.MiB))
	check(heap.Collect(0))
	if before != 64*stats.KiB || p.Interval() != 16*stats.KiB {
		t.Errorf("%v, and then %v", before, p.Interval())
	}
}

func TestStartsAndStopsWhileThreadsRun(t *testing.T) {
	heap := newHeap(t, tenure.Config{Nursery: 64 * stats.KiB})
	done := make(chan struct{})
	var running sync.WaitGroup
	for _, g := range []guest{newGuest(heap), newGuest(heap)} {
		g.do(func() { g.PushRoot(must(g.New(blob(100))).Value()) })
		running.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					g.do(func() { must(g.New(blob(40))) })
				}
			}
		})
	}
	for range 5 {
		existing, strict := 0, strictSink{}
		p := must(profile.Start(heap, profile.Options{Exact: true, Sink: trace.SinkFunc(func(r trace.Record) error {
			if a, ok := r.(*trace.Allocation); ok && a.Existing {
				existing++
			}
			return strict.Write(r)
		})}))
		if _, err := profile.Start(heap, profile.Options{}); !errors.Is(err, profile.ErrRunning) || profile.Of(heap) != p {
			t.Errorf("a second Start: %v", err)
		}
		for byLocation(p.Sites())["guest.src"].AllocatedObjects < 3000 {
			time.Sleep(time.Millisecond)
		}
		check(p.Snapshot(""))
		check(p.Stop())
		if existing < 2 || profile.Of(heap) != nil || p.MapStats().Slots != 0 || !errors.Is(p.Snapshot(""), profile.ErrStopped) {
			t.Errorf("%d existing objects; after Stop, %+v", existing, p.MapStats())
		}
	}
	close(done)
	running.Wait()
}

func TestProfileOutlivesItsHeap(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	var file bytes.Buffer
	p, g := must(profile.Start(heap, profile.Options{Exact: true, Trace: &file})), newGuest(heap)
	g.do(func() { must(g.New(blob(8))) })
	check(heap.Close())
	want := map[string]trace.Totals{"guest.src": {LiveObjects: 1, LiveBytes: 16, AllocatedObjects: 1, AllocatedBytes: 16}}
	expectTotals(t, "Sites", byLocation(p.Sites()), want)
	expectTotals(t, "Dump", dumped(p), want)
	expectTotals(t, "the trace", totalsIn(file.Bytes()), want)
	check(p.Stop())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestFailedOutputIsReportedOnceAndTheGuestGoesOn(t *testing.T) {
	full := errors.New("disk full")
	heap := newHeap(t, tenure.Config{Nursery: 64 * stats.KiB})
	var reports []error
	p := must(profile.Start(heap, profile.Options{
		Exact: true, OnError: func(err error) { reports = append(reports, err) },
		Trace: writerFunc(func([]byte) (int, error) { return 0, full }),
		Sink: trace.SinkFunc(func(r trace.Record) error {
			if r.Kind() == trace.KindDeleteArena {
				panic("within a collection")
			}
			return nil
		}),
	}))
	g := newGuest(heap)
	g.do(func() {
		for range 50_000 {
			must(g.New(blob(8)))
		}
	})
	check(heap.Verify())
	err := p.Stop()
	if !errors.Is(err, full) || !strings.Contains(err.Error(), "within a collection") || len(reports) != 2 || p.Sites()[0].AllocatedObjects != 50_000 {
		t.Errorf("Stop: %v; reports: %v; sites: %v", err, reports, p.Sites())
	}
}

func TestTraceIsFlushedWhileTheGuestIsIdle(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	writes := make(chan []byte, 16)
	must(profile.Start(heap, profile.Options{Exact: true, Trace: writerFunc(func(b []byte) (int, error) {
		writes <- bytes.Clone(b)
		return len(b), nil
	})}))
	g := newGuest(heap)
	g.do(func() { must(g.New(blob(8))) })
	var tally trace.Tally
	if err := replay(append(<-writes, <-writes...), &tally); !errors.Is(err, trace.ErrCut) || len(tally.Sites()) != 1 {
		t.Errorf("%v, with the sites %v", err, tally.Sites())
	}
}

func TestEndlessDistinctStacksTakeBoundedMemory(t *testing.T) {
	const n = 150_000
	heap := newHeap(t, tenure.Config{})
	p, g := must(profile.Start(heap, profile.Options{Exact: true})), newGuest(heap)
	g.do(func() {
		g.PushFrame("inner", "guest.src", 1)
		for i := range n {
			g.SetLine(i + 1)
			must(g.New(blob(8)))
		}
	})
	var sum trace.Totals
	sites := p.Sites()
	for _, site := range sites {
		sum.Add(site.Totals)
	}
	if len(sites) > 70_000 || sum.AllocatedObjects != n {
		t.Errorf("%d sites for %d objects", len(sites), sum.AllocatedObjects)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	for _, options := range []profile.Options{{Sample: -1}, {Sample: 2 * stats.GiB}, {Exact: true, Sample: 1}, {Ring: 1}} {
		if _, err := profile.Start(heap, options); err == nil {
			t.Errorf("Start took %+v", options)
		}
	}
}

func TestObjectMapListsAndPrintsItsObjects(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	p, g := must(profile.Start(heap, profile.Options{Exact: true})), newGuest(heap)
	var want []string
	g.do(func() {
		g.SetLine(3)
		want = append(want, fmt.Sprintf(`%#x: "blob" of 16 B in nursery, allocated at "guest.src:3"`, must(g.New(blob(8)))))
		want = append(want, fmt.Sprintf(`%#x: "blob" of 24 B in tenured, allocated at "guest.src:3"`, must(g.NewTenured(blob(16)))))
	})
	var got []string
	for o := range p.EachObject {
		got = append(got, o.String())
	}
	if _, found := p.Lookup(8); found || !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}
