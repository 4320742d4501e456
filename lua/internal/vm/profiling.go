package vm

import (
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

// profiled is a State as the profiler sees it. It is called when the stacks may have moved since the
// last reload, so it uses the machine's registers only as offsets. It burns no fuel.
type profiled State

func (p *profiled) Function(call profile.Call) trace.Function {
	s, code := (*State)(p), call.Code.Value()
	f := trace.Function{Name: s.functionName(code), Line: s.lineOfCall(call), FirstLine: int(*s.u32(addr(code) + codeLines))}
	if source := s.Text(s.get(code, codeSource)); strings.HasPrefix(source, "@") {
		f.File = strings.Clone(source[max(1, len(source)-trace.MaxText):])
	} else {
		f.File = s.briefSource(code)
	}
	return f
}

// lineOfCall takes a call that is at no line yet to be at its function's first.
func (s *State) lineOfCall(call profile.Call) int {
	if code := call.Code.Value(); call.Line == 0 && !s.Hooks().isStripped(code) {
		return int(*s.u32(addr(code) + codeLines))
	}
	return call.Line
}

// briefSource is shortSource in a time that does not depend on the source's length.
func (s *State) briefSource(code Value) string {
	source := s.Text(s.get(code, codeSource))
	if len(source) > trace.MaxText && source[0] != '@' {
		source = source[:trace.MaxText]
	}
	return s.messages().chunkLabel(source)
}

func (s *State) functionName(code Value) string {
	switch name := s.nameOfCode(code); {
	case len(name) > 0:
		return string(name)
	case *s.u32(addr(code) + codeLines) == 0:
		return "main chunk"
	}
	return "anonymous function"
}

func (p *profiled) Type(t *tenure.Type) (name string, part bool) {
	switch t {
	case cellType, vectorType, hashType, indexType, listType, bytesType:
		return "", true
	}
	switch t.Name() {
	case "context":
		return "coroutine", false
	case "stack":
		return "coroutine stack", true
	}
	return "", false
}

func (p *profiled) Counters() []trace.Counter {
	d := &p.dispatch
	return []trace.Counter{
		{Name: "dispatch.to_monomorphic", Value: d.ToMonomorphic},
		{Name: "dispatch.to_polymorphic", Value: d.ToPolymorphic},
		{Name: "dispatch.to_megamorphic", Value: d.ToMegamorphic},
		{Name: "dispatch.polymorphic_by_tag", Value: d.PolymorphicByTag},
		{Name: "dispatch.polymorphic_by_shape", Value: d.PolymorphicByShape},
		{Name: "dispatch.megamorphic_hits", Value: d.MegamorphicHits},
		{Name: "dispatch.megamorphic_misses", Value: d.MegamorphicMisses},
	}
}

func (p *profiled) Namer() profile.Namer {
	return &namer{State: (*State)(p), codes: map[raw.Ref]*codeNames{}}
}

// RequestSnapshot has the heap's profile, if there is one, record a snapshot. May collect.
func (s *State) RequestSnapshot(label string) {
	s.Blocking(func() {
		if p := profile.Of(s.t.Heap()); p != nil {
			_ = p.Snapshot(label) // the host hears of a failure, and the script must not
		}
	})
}
