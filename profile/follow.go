package profile

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// observer is a Profile as the heap sees it.
type observer Profile

// SampleAfter draws from an exponential distribution, so that each byte has the same chance. The tables of
// rand.ExpFloat64 would have left the cache since the last sample.
func (o *observer) SampleAfter(*gc.Thread) object.Size {
	if o.interval == 0 {
		return 0
	}
	return object.Size(-math.Log(1-rand.Float64()) * float64(o.interval))
}

func (o *observer) Allocated(t *gc.Thread, obj object.Ref, size object.Size) object.Size {
	p := (*Profile)(o)
	p.mu.Lock()
	p.track(obj, stats.Bytes(size), p.sites.stackOf(t, *p.memory.Header(obj)), t.ID())
	p.mu.Unlock()
	if o.interval == 0 {
		return 0
	}
	return o.SampleAfter(t)
}

func (p *Profile) trackExisting() {
	untilSample := (*observer)(p).SampleAfter(nil)
	p.world.EachObject(func(obj object.Ref) {
		h := *p.memory.Header(obj)
		if h.Size() <= untilSample {
			untilSample -= h.Size()
			return
		}
		untilSample = (*observer)(p).SampleAfter(nil)
		p.track(obj, stats.Bytes(h.Size()), p.sites.stackFor(p.sites.typeOf(h, runtimeOfHeap(p.world)), h, nil, false), noThread)
	})
}

// noThread stands for the thread that allocated an object before profiling began.
const noThread = 0

func (p *Profile) track(obj object.Ref, size stats.Bytes, stack trace.StackID, thread int) {
	arena, existing := p.heap.SpaceOf(obj), thread == noThread
	amount := amountOf(size, uint32(p.interval))
	p.objects.partFor(arena).add(entry{object: obj, size: size, stack: stack, interval: uint32(p.interval)})
	site := &p.sites.totals[stack-1]
	if site.live.add(amount); !existing {
		site.allocated.add(amount)
	}
	if p.outputs.wantEvents {
		a := &p.scratch.allocation
		a.Object, a.Stack, a.Thread, a.Arena, a.Size, a.Weight, a.Existing = trace.ObjectID(obj), stack, thread, arena, size, amount.bytes, existing
		p.emit(a)
	}
}

func (o *observer) Collected(condemned space.Range, fates gc.Fates) {
	p := (*Profile)(o)
	p.mu.Lock()
	defer p.mu.Unlock()
	m := &p.objects
	if condemned.Lo == 0 { // only marking condemns the whole heap
		p.followOld(fates)
		p.sites.forgetDeadCode(fates)
	}
	// Aging goes first, so that it does not meet the nursery's survivors.
	if condemned.Size() > p.world.NurseryRange().Size() {
		p.followYoung(&m.aging, stats.Aging, fates)
	}
	p.followYoung(&m.nursery, stats.Nursery, fates)
}

// followYoung moves the survivors of a young space. If none stays in it, one record tells of all its dead.
func (p *Profile) followYoung(part *mapPart, arena stats.Space, fates gc.Fates) {
	entries, stayed, anyDead := part.take(), 0, false
	for i := range entries {
		e := &entries[i]
		to, alive := fates.Fate(e.object)
		if !alive {
			p.sites.totals[e.stack-1].live.subtract(e.amount())
			anyDead = true
			continue
		}
		toArena, moved := p.heap.SpaceOf(to), *e
		p.emitMove(e.object, arena, to, toArena)
		if moved.object, e.object = to, 0; toArena != arena {
			p.objects.partFor(toArena).add(moved)
		} else {
			*e = entries[stayed]
			entries[stayed] = moved
			stayed++
		}
	}
	if part.entries = entries[:stayed]; stayed == 0 && anyDead {
		p.emit(&trace.DeleteArena{Arena: arena})
		return
	}
	for _, e := range entries[stayed:] { // the dead, and zeroes where entries have left
		if e.object != 0 {
			p.emitFree(e.object, arena)
		}
	}
}

// followOld frees the dead, and then moves the rest so that each finds its new id vacant: those that go
// down from the lowest, and those that go up from the highest.
func (p *Profile) followOld(fates gc.Fates) {
	part, anyMoves := &p.objects.old, false
	for _, e := range part.take() {
		if to, alive := fates.Fate(e.object); alive {
			part.add(e)
			anyMoves = anyMoves || to != e.object
		} else {
			p.sites.totals[e.stack-1].live.subtract(e.amount())
			p.emitFree(e.object, p.heap.SpaceOf(e.object))
		}
	}
	if !anyMoves {
		return
	}
	if p.outputs.wantEvents {
		turn := func(e entry) int64 {
			if to, _ := fates.Fate(e.object); to > e.object {
				return math.MaxInt64 - int64(e.object)
			}
			return int64(e.object)
		}
		slices.SortFunc(part.entries, func(a, b entry) int { return cmp.Compare(turn(a), turn(b)) })
	}
	for i := range part.entries {
		e := &part.entries[i]
		to, _ := fates.Fate(e.object)
		arena := p.heap.SpaceOf(to)
		p.emitMove(e.object, arena, to, arena)
		e.object = to
	}
}

func (o *observer) Moved(from, to object.Ref) {
	p := (*Profile)(o)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.objects.old.move(from, to) {
		p.emitMove(from, stats.Tenured, to, stats.Tenured)
	}
}

func (p *Profile) emitMove(from object.Ref, fromArena stats.Space, to object.Ref, toArena stats.Space) {
	if p.outputs.wantEvents && from != to {
		p.scratch.move = trace.Move{From: trace.ObjectID(from), To: trace.ObjectID(to), FromArena: fromArena, ToArena: toArena}
		p.emit(&p.scratch.move)
	}
}

func (p *Profile) emitFree(obj object.Ref, arena stats.Space) {
	p.scratch.free = trace.Free{Object: trace.ObjectID(obj), Arena: arena}
	p.emit(&p.scratch.free)
}

// collected ends a pause, with the threads still stopped.
func (p *Profile) collected(e stats.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recorded.collected(e)
	if interval := p.options.intervalFor(e.After.Limit); interval != p.interval {
		p.interval = interval
		p.world.Resample()
	}
	if !p.outputs.wantEvents {
		return
	}
	p.tick()
	p.scratch.collection.Event = e
	p.emit(&p.scratch.collection)
	if e.Operation != stats.OpSlice { // its record has the sizes, and a cycle has thousands
		p.emit(generationsOf(e.After))
	}
	if p.clock.last.Sub(p.clock.gauged) >= gaugeEvery {
		p.emitGauges()
	}
}

func generationsOf(room stats.Room) *trace.Generations {
	return &trace.Generations{Sizes: room.Generations(), Committed: room.Committed, Limit: room.Limit}
}

// emitGauges records the pin queue and the runtime's counters. The threads are stopped.
func (p *Profile) emitGauges() {
	p.clock.gauged = p.clock.last
	p.eachGauge(p.emit)
}

func (p *Profile) eachGauge(visit func(trace.Record)) {
	visit(&trace.Pins{Pins: p.world.Pins(trace.MaxList)})
	if runtime := runtimeOfHeap(p.world); runtime != nil {
		for _, counter := range runtime.Counters() {
			visit(&counter)
		}
	}
}
