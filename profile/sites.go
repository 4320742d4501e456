package profile

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// A guest can make any number of stacks and of functions, and the profile's memory is not charged.
const (
	maxDepth = 32
	// Past maxStacks a new site keeps only its innermost frame, and past twice that, none.
	maxStacks    = 1 << 15
	maxFunctions = 1 << 16

	// The cache of stacks has 2 to this power of entries.
	recalledSampled, recalledExact = 7, 14
)

// golden spreads the bits of a hash.
const golden = 0x9E3779B97F4A7C15

// siteTable defines functions, types and stacks as they are met, and totals each stack.
type siteTable struct {
	emit        func(trace.Record)
	definitions trace.Definitions
	totals      []siteTotals // by stack, from 1

	types     map[object.TypeID]trace.TypeID
	functions map[trace.Function]trace.FunctionID
	stacks    map[string]trace.StackID // by type and function ids, encoded

	// What a runtime's calls have come to. Both forget a code block when it dies.
	byCall   map[Call]trace.FunctionID
	recalled []recalledStack // direct-mapped

	ids []trace.FunctionID
	key []byte
}

type recalledStack struct {
	key   fingerprint
	stack trace.StackID
}

// amount is a sum of samples, each of which stands for a fractional number of objects.
type amount struct {
	objects float64
	bytes   stats.Bytes
}

func (a *amount) add(b amount)      { a.objects, a.bytes = a.objects+b.objects, a.bytes+b.bytes }
func (a *amount) subtract(b amount) { a.objects, a.bytes = a.objects-b.objects, a.bytes-b.bytes }

type siteTotals struct{ allocated, live amount }

func (t siteTotals) rounded() trace.Totals {
	return trace.Totals{
		LiveObjects: int64(math.Round(t.live.objects)), LiveBytes: t.live.bytes,
		AllocatedObjects: int64(math.Round(t.allocated.objects)), AllocatedBytes: t.allocated.bytes,
	}
}

func newSiteTable(emit func(trace.Record), exact bool) siteTable {
	recalled := 1 << recalledSampled
	if exact {
		recalled = 1 << recalledExact
	}
	return siteTable{
		emit: emit, types: map[object.TypeID]trace.TypeID{}, functions: map[trace.Function]trace.FunctionID{},
		stacks: map[string]trace.StackID{}, byCall: map[Call]trace.FunctionID{}, recalled: make([]recalledStack, recalled),
	}
}

func (s *siteTable) dropIndexes() { *s = siteTable{definitions: s.definitions, totals: s.totals} }

func (s *siteTable) eachTotal(visit func(*trace.SiteTotal)) {
	for i, totals := range s.totals {
		visit(&trace.SiteTotal{Stack: trace.StackID(i + 1), Totals: totals.rounded()})
	}
}

func (s *siteTable) eachDefinition(visit func(trace.Record)) {
	for _, f := range s.definitions.Functions {
		visit(&f)
	}
	for _, t := range s.definitions.Types {
		visit(&t)
	}
	for _, stack := range s.definitions.Stacks {
		visit(&stack)
	}
}

func (s *siteTable) define(r trace.Record) {
	_ = s.definitions.Write(r) // ids come from the lists' own lengths
	s.emit(r)
}

// stackOf gives the site of an object that t has just allocated.
func (s *siteTable) stackOf(t *gc.Thread, h object.Header) trace.StackID {
	g := guestOf(t)
	if g == nil {
		ids, truncated := s.functionsOf(t)
		return s.stackFor(s.typeOf(h, nil), h, ids, truncated)
	}
	key := g.look().fingerprintWith(h.Type())
	place, _ := bits.Mul64(key.low*golden, uint64(len(s.recalled)))
	r := &s.recalled[place]
	if r.key != key {
		ids, truncated := s.functionsOfGuest(g)
		*r = recalledStack{key, s.stackFor(s.typeOf(h, g.Runtime), h, ids, truncated)}
	}
	return r.stack
}

// functionsOf lends the frames of t, innermost first.
func (s *siteTable) functionsOf(t *gc.Thread) (ids []trace.FunctionID, truncated bool) {
	if g := guestOf(t); g != nil {
		g.look()
		return s.functionsOfGuest(g)
	}
	s.ids = s.ids[:0]
	for _, f := range slices.Backward(t.Frames()) {
		if !s.addFrame(s.functionFor(trace.Function{Name: f.Function, File: f.File, Line: f.Line})) {
			return s.ids, true
		}
	}
	return s.ids, false
}

func (s *siteTable) functionsOfGuest(g *guest) (ids []trace.FunctionID, truncated bool) {
	s.ids = s.ids[:0]
	for _, call := range slices.Backward(g.stack.calls[:g.stack.depth]) {
		id, known := s.byCall[call]
		if !known {
			if id = s.functionFor(g.Function(call)); len(s.byCall) < maxFunctions {
				s.byCall[call] = id
			}
		}
		if !s.addFrame(id) {
			return s.ids, true
		}
	}
	return s.ids, false
}

func (s *siteTable) addFrame(id trace.FunctionID) bool {
	fits := id != 0 && len(s.ids) < maxDepth
	if fits {
		s.ids = append(s.ids, id)
	}
	return fits
}

// functionFor gives 0 if there are too many.
func (s *siteTable) functionFor(f trace.Function) trace.FunctionID {
	f = bounded(f)
	id, known := s.functions[f]
	if !known && len(s.functions) < maxFunctions {
		id = trace.FunctionID(len(s.functions) + 1)
		s.functions[f] = id
		defined := f
		defined.ID = id
		s.define(&defined)
	}
	return id
}

func (s *siteTable) typeOf(h object.Header, runtime Runtime) trace.TypeID {
	id, known := s.types[h.Type()]
	if known {
		return id
	}
	declared := object.Lookup(h.Type())
	t := trace.Type{
		ID: trace.TypeID(len(s.types) + 1), Name: declared.Spec().Name, Array: declared.Spec().Tail != object.NoTail,
		Part: declared == object.StackType || h.Type() == bridge.SafeTypes.MapEntries || h.Type() == bridge.SafeTypes.MapDirectory,
	}
	if runtime != nil {
		name, part := runtime.Type((*tenure.Type)(declared))
		if t.Part = t.Part || part; name != "" {
			t.Name = name
		}
	}
	s.types[h.Type()] = t.ID
	s.define(&t)
	return t.ID
}

func (s *siteTable) stackFor(typ trace.TypeID, h object.Header, ids []trace.FunctionID, truncated bool) trace.StackID {
	s.key = binary.LittleEndian.AppendUint32(s.key[:0], uint32(typ))
	for _, id := range ids {
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(id))
	}
	if truncated {
		s.key = append(s.key, 0)
	}
	if id, known := s.stacks[string(s.key)]; known {
		return id
	}
	switch n := len(s.stacks); {
	case n >= maxStacks && len(ids) > 1:
		return s.stackFor(typ, h, ids[:1], true)
	case n >= 2*maxStacks && len(ids) > 0:
		return s.stackFor(typ, h, nil, true)
	}
	stack := trace.Stack{ID: trace.StackID(len(s.stacks) + 1), Type: typ, Functions: ids, Truncated: truncated}
	if !s.definitions.Type(typ).Array {
		stack.Size = stats.Bytes(h.Size())
	}
	s.stacks[string(s.key)] = stack.ID
	s.totals = append(s.totals, siteTotals{})
	s.define(&stack)
	return stack.ID
}

// forgetDeadCode follows a full collection, after which a new block may take a dead one's address.
func (s *siteTable) forgetDeadCode(fates gc.Fates) {
	stale := len(s.byCall) == maxFunctions // then it does not list all that recalled has
	for call := range s.byCall {
		if call.Code == 0 {
			continue
		}
		if _, alive := fates.Fate(object.Ref(call.Code)); !alive {
			delete(s.byCall, call)
			stale = true
		}
	}
	if stale {
		clear(s.recalled)
	}
}
