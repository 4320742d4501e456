package trace

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenure/tenure/stats"
)

// Site is an allocation site with its totals.
type Site struct {
	Stack    StackID
	Type     string
	Location string     // "file:line" of the innermost frame that has a file, or ""
	Frames   []Function // innermost first
	Totals
}

// Site describes a stack, with totals.
func (d *Definitions) Site(id StackID, totals Totals) Site {
	return Site{Stack: id, Type: d.Type(d.Stack(id).Type).Name, Location: d.Location(id), Frames: d.Frames(id), Totals: totals}
}

// Tally is a Sink that totals the sites of a trace. Live means reachable at the last whole snapshot,
// or not yet freed where there is none. The zero value is ready.
type Tally struct {
	definitions Definitions
	sites       []siteTally // by stack, from 1
	arenas      [stats.Code + 1]map[ObjectID]sample

	snapshots int                  // whole ones
	reachable map[StackID]estimate // at the last of them
	open      map[StackID]estimate // in the one under way
}

type siteTally struct{ allocated, live estimate }

type sample struct {
	stack        StackID
	size, weight stats.Bytes
}

// estimate is a sum of samples. Each stands for a fractional number of objects.
type estimate struct {
	objects float64
	bytes   stats.Bytes
}

func (e estimate) plus(s sample, sign stats.Bytes) estimate {
	return estimate{e.objects + float64(sign*s.weight)/float64(max(s.size, 1)), e.bytes + sign*s.weight}
}

func (e estimate) rounded() (int64, stats.Bytes) {
	return max(int64(math.Round(e.objects)), 0), max(e.bytes, 0)
}

// Write counts a record.
func (t *Tally) Write(r Record) error {
	if err := t.definitions.Write(r); err != nil {
		return err
	}
	switch r := r.(type) {
	case *Stack:
		t.sites = append(t.sites, siteTally{})
	case *Allocation:
		s, site := sample{r.Stack, r.Size, r.Weight}, &t.sites[r.Stack-1]
		if site.live = site.live.plus(s, 1); !r.Existing {
			site.allocated = site.allocated.plus(s, 1)
		}
		t.arena(r.Arena)[r.Object] = s
	case *Move:
		if s, ok := t.take(r.FromArena, r.From); ok {
			t.arena(r.ToArena)[r.To] = s
		}
	case *Free:
		if s, ok := t.take(r.Arena, r.Object); ok {
			t.free(s)
		}
	case *DeleteArena:
		for _, s := range t.arena(r.Arena) {
			t.free(s)
		}
		t.arenas[min(r.Arena, stats.Code)] = nil
	case *Dropped:
		clear(t.arenas[:])
	case *SiteTotal:
		t.sites[r.Stack-1] = siteTally{
			estimate{float64(r.AllocatedObjects), r.AllocatedBytes}, estimate{float64(r.LiveObjects), r.LiveBytes},
		}
	case *Snapshot:
		t.open = map[StackID]estimate{}
	case *Object:
		if r.Stack != 0 && t.open != nil {
			t.open[r.Stack] = t.open[r.Stack].plus(sample{r.Stack, r.Size, r.Weight}, 1)
		}
	case *SnapshotEnd:
		t.reachable, t.open = t.open, nil
		t.snapshots++
	}
	return nil
}

// arena keeps any space of a later version with the code, which is never deleted.
func (t *Tally) arena(space stats.Space) map[ObjectID]sample {
	arena := &t.arenas[min(space, stats.Code)]
	if *arena == nil {
		*arena = map[ObjectID]sample{}
	}
	return *arena
}

func (t *Tally) take(space stats.Space, id ObjectID) (sample, bool) {
	arena := t.arena(space)
	s, ok := arena[id]
	delete(arena, id)
	return s, ok
}

func (t *Tally) free(s sample) {
	site := &t.sites[s.stack-1]
	site.live = site.live.plus(s, -1)
}

// Snapshots gives the number of whole snapshots so far.
func (t *Tally) Snapshots() int { return t.snapshots }

// Sites gives the sites that have allocated or hold anything, in the order of SortSites.
func (t *Tally) Sites() []Site {
	var sites []Site
	for i, site := range t.sites {
		id := StackID(i + 1)
		if t.snapshots > 0 {
			site.live = t.reachable[id]
		}
		var totals Totals
		totals.LiveObjects, totals.LiveBytes = site.live.rounded()
		totals.AllocatedObjects, totals.AllocatedBytes = site.allocated.rounded()
		if totals != (Totals{}) {
			sites = append(sites, t.definitions.Site(id, totals))
		}
	}
	SortSites(sites)
	return sites
}

// SortSites puts the most live bytes first, and then the most allocated.
func SortSites(sites []Site) {
	slices.SortStableFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.LiveBytes, a.LiveBytes), cmp.Compare(b.AllocatedBytes, a.AllocatedBytes))
	})
}

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	t.LiveObjects += other.LiveObjects
	t.LiveBytes += other.LiveBytes
	t.AllocatedObjects += other.AllocatedObjects
	t.AllocatedBytes += other.AllocatedBytes
}
