package profile_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// picture is a sink that keeps snapshots' ends, and the roots and references of the last in words.
type picture struct {
	trace.Definitions
	openings []trace.Snapshot
	ends     []trace.SnapshotEnd
	facts    []string
	objects  map[trace.ObjectID]bool
	targets  []trace.ObjectID
	holder   string
}

func (p *picture) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Snapshot:
		p.openings, p.facts, p.objects, p.targets = append(p.openings, *r), nil, map[trace.ObjectID]bool{}, nil
	case *trace.Root:
		p.facts = append(p.facts, fmt.Sprintf("%v %s %s %d", r.Holder, r.Name, r.Function, r.Charge))
	case *trace.Object:
		p.objects[r.ID], p.holder = true, p.Type(r.Type).Name
		if p.addReferences(r.References); r.Charge != 0 {
			p.facts = append(p.facts, fmt.Sprint(p.holder, " is charged ", r.Charge))
		}
	case *trace.References:
		p.addReferences(r.References)
	case *trace.SnapshotEnd:
		p.ends = append(p.ends, *r)
		if int(r.Objects) != len(p.objects) || slices.ContainsFunc(p.targets, func(id trace.ObjectID) bool { return !p.objects[id] }) {
			return errors.New("the count is wrong, or a reference dangles")
		}
	}
	return p.Definitions.Write(r)
}

func (p *picture) addReferences(refs []trace.Reference) {
	for _, r := range refs {
		if p.targets = append(p.targets, r.To); len(p.facts) < 100 {
			p.facts = append(p.facts, fmt.Sprintf("%s: %v %s %d weak=%v", p.holder, r.Kind, r.Name, r.Index, r.Weak))
		}
	}
}

func TestSnapshotSpeaksInTheSafeTiersNames(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	var got picture
	check(must(heap.NewThread("worker")).Do(func(s tenure.Scope) error {
		s.PushFrame("handle", "app.src", 7)
		m, node := must(s.NewMap()), must(s.NewSized(nodeType, 3))
		node.Set(nodeType.Slot("next"), m.Value())
		node.SetAt(2, must(s.NewHost("file", stats.MiB, 0)))
		check(m.Set(must(s.NewString("key "+strings.Repeat("é", 100))), node))
		check(m.Set(tenure.Int(42), must(s.NewWeak(node))))
		s.Keep(node, "sessions")
		node.Pin()
		must(s.Charge(1000, "buffer"))
		return s.Park(func() error { return profile.Dump(heap, &got) })
	}))
	for _, want := range []string{
		"handle sessions  0", "pin explicit  0", "charge buffer  1000", "local worker handle (app.src:7) 0",
		"node: field next 0 weak=false", "node: index  2 weak=false", "tenure.Host is charged 1.0 MiB",
		"tenure.Map: internal entries 0 weak=false", "tenure.MapEntries: index  42 weak=false", "tenure.MapEntries: key  0 weak=false",
		"tenure.MapEntries: field key " + strings.Repeat("é", 28) + "... 0 weak=false", "tenure.Weak: index  0 weak=true",
	} {
		if !slices.Contains(got.facts, want) {
			t.Errorf("no %q in:\n%s", want, strings.Join(got.facts, "\n"))
		}
	}
}

func TestSnapshotHoldsWhatAFullCollectionKeeps(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	check(must(heap.NewThread("worker")).Do(func(s tenure.Scope) error {
		node := func() tenure.Value { return must(s.New(nodeType)) }
		// Two chains of ephemerons, each in the order that takes the most passes. Only one's first key lives.
		for _, lives := range []bool{true, false} {
			value := node()
			for range 50 {
				key := node()
				s.Keep(must(s.NewEphemeron(key, value)), "link")
				value = key
			}
			if lives {
				s.Keep(value, "first key")
			}
		}
		s.Keep(must(s.NewWeak(node())), "weak")
		s.Keep(must(s.NewWeak(must(s.NewString("a value")))), "weak string")
		s.Keep(must(s.NewEphemeron(node(), must(s.NewString("dies with its key")))), "dead key")
		return nil
	}))
	// More objects with references than the census's stack holds.
	g := newGuest(heap)
	g.do(func() {
		const width = 300_000
		wide, next := g.PushRoot(must(g.New(raw.BlueprintOf(nodeType).WithLength(width))).Value()), raw.OffsetOf(nodeType, "next")
		for i := range width {
			leaf := g.PushRoot(must(g.New(blob(8))).Value())
			parent := must(g.New(raw.BlueprintOf(nodeType)))
			g.Init(parent, next, g.Root(leaf))
			g.TruncateRoots(leaf)
			g.Store(g.Root(wide).Ref(), raw.TailOffset(nodeType)+raw.Offset(8*i), parent.Value())
		}
	})
	var occupied stats.Bytes
	g.do(func() { occupied = must(g.Occupied()) })
	var before, after picture
	counts := must(heap.Stats(stats.WantCounts | stats.WantMemory))
	check(profile.Dump(heap, &before))
	if now := must(heap.Stats(stats.WantCounts | stats.WantMemory)); now != counts {
		t.Errorf("a snapshot changed %+v to %+v", counts, now)
	}
	check(heap.Collect(2))
	check(profile.Dump(heap, &after))
	b, a := before.ends[0], after.ends[0]
	if b.Objects != a.Objects || b.Bytes != a.Bytes || a.UnreachableObjects != 0 || b.Bytes+b.UnreachableBytes != occupied || a.Bytes != must(heap.Room()).Occupied() || a.Objects != 600_001+100+51+4 {
		t.Errorf("before a collection %#v, and after it %#v", b, a)
	}
}

func TestRefusalsGetFewSnapshotsButNoneThatMattersIsSkipped(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: 2 * stats.MiB})
	var got picture
	p, g := must(profile.Start(heap, profile.Options{Sink: &got})), newGuest(heap)
	g.do(func() {
		g.PushRoot(must(g.New(blob(100))).Value())
		for range 200 { // harmless, and amid garbage
			must(g.New(blob(4000)))
			if _, err := g.New(blob(1 << 30)); err == nil {
				t.Fatal("a gibibyte fitted")
			}
		}
		for refusals := 0; refusals < 20; {
			if obj, err := g.New(blob(10_000)); err == nil {
				g.PushRoot(obj.Value())
			} else {
				refusals++
			}
		}
	})
	check(p.Stop())
	if len(got.ends) != 2 || got.ends[1].Bytes < stats.MiB || got.openings[1].Reason != trace.ReasonRefusal || got.openings[1].Refusal.Requested != 10_008 {
		t.Errorf("snapshots: %+v, %+v", got.openings, got.ends)
	}
}

// censusCounter is a runtime without frames, that counts the surveys of its heap.
type censusCounter struct {
	profile.Runtime
	surveys int
}

func (*censusCounter) Calls([]profile.Call) (int, int)  { return 0, 0 }
func (*censusCounter) Type(*tenure.Type) (string, bool) { return "", false }
func (*censusCounter) Counters() []trace.Counter        { return nil }
func (c *censusCounter) Namer() profile.Namer           { c.surveys++; return nil }

func TestRefusalsAmidGarbageDoNotEachWalkTheHeap(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: 64 * stats.MiB})
	var got picture
	var counter censusCounter
	p, g := must(profile.Start(heap, profile.Options{Sink: &got})), newGuest(heap)
	refuse := func() {
		if _, err := g.New(blob(1 << 30)); err == nil {
			t.Fatal("a gibibyte fitted")
		}
	}
	g.do(func() {
		profile.SetRuntime(g.Thread, &counter)
		g.PushRoot(must(g.New(blob(1 << 20))).Value())
		refuse()
		must(g.New(blob(1 << 20)))
		for range 200 {
			must(g.New(blob(100)))
			refuse()
		}
		if counter.surveys != 2 || len(got.ends) != 1 {
			t.Errorf("%d surveys and %d snapshots, want 2 and 1", counter.surveys, len(got.ends))
		}
		g.PushRoot(must(g.New(blob(1 << 18))).Value())
		if refuse(); len(got.ends) != 2 {
			t.Errorf("%d snapshots after a quarter more was kept, want 2", len(got.ends))
		}
	})
	check(p.Stop())
}
