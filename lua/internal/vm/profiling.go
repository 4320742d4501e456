package vm

import (
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

// profiled is a State as the profiler sees it. It is called when the stacks may have moved since the
// last reload, so it uses the machine's registers only as offsets. It burns no fuel.
type profiled State

// maxSkipped bounds the native frames that one look at the stack passes over.
const maxSkipped = 256

// stackCursor is at one frame of a coroutine, with addresses that are good until the next collection.
type stackCursor struct {
	frames, frame addr // the first record, and this one
	base, pc      addr
}

func (s *State) topFrame(co Value) stackCursor {
	stack, frames := s.stacksOf(co)
	if co == s.Current() {
		return stackCursor{frames, frames + s.frame - s.frames, stack + s.base - s.stack, s.pc}
	}
	callTop := s.t.Context(co.Ref()).CallTop()
	return stackCursor{frames, frames + slots(callTop) - frameSize, stack + slots(s.local(co, localBase)), addr(s.local(co, localPC))}
}

func (c stackCursor) isCall() bool { return c.frame > c.frames }

func (m memory) below(c stackCursor) stackCursor {
	record := m.record(c.frame)
	return stackCursor{c.frames, c.frame - frameSize, c.base - addr(record.delta), record.returnPC - word}
}

// holds reports whether pc is within a code block. It is not while a frame is being entered or left.
func (m memory) holds(code Value, pc addr) bool { return pc-code-codeStream < slots(m.length(code)) }

// Calls gives the frames of Lua functions, through the coroutines that resumed this one. What a
// native function allocates thus belongs to the line that called it.
func (p *profiled) Calls(calls []profile.Call) (n int) {
	s, skipped := (*State)(p), maxSkipped
	for co := s.Current(); co != Nil && n < len(calls) && skipped > 0; co = s.t.Context(co.Ref()).Local(localResumer) {
		n += p.callsFrom(s.topFrame(co), calls[n:], &skipped)
	}
	return n
}

// callsFrom is Calls for one coroutine. Exact profiling runs it for every object, so it is a small
// loop that looks a function up once for each run of its frames.
func (m memory) callsFrom(c stackCursor, calls []profile.Call, maySkip *int) (n int) {
	var function, code, size, lines Value
	for ; c.isCall() && n < len(calls); c = m.below(c) {
		if next := *m.at(c.base - word); next != function || code == Nil {
			if function, code = next, Nil; m.tagOf(function) != tagClosure {
				if *maySkip--; *maySkip == 0 {
					break
				}
				continue
			}
			code = *m.at(function + closureCode)
			size, lines = slots(m.length(code)), *m.at(code + codeInfo)+bytesData
		}
		call := profile.Call{Code: code.Ref()}
		if offset := c.pc - code - codeStream; offset < size {
			call.Line = int(*m.u32(lines + offset/2))
		}
		calls[n] = call
		n++
	}
	return n
}

func (p *profiled) Function(call profile.Call) trace.Function {
	s, code := (*State)(p), call.Code.Value()
	f := trace.Function{Name: s.functionName(code), Line: call.Line, FirstLine: int(*s.u32(code + codeLines))}
	if source := s.Text(*s.at(code + codeSource)); strings.HasPrefix(source, "@") {
		f.File = strings.Clone(source[max(1, len(source)-trace.MaxText):])
	} else {
		f.File = s.briefSource(code)
	}
	if f.Line == 0 && !s.isStripped(code) {
		f.Line = f.FirstLine
	}
	return f
}

// briefSource is shortSource in a time that does not depend on the source's length.
func (s *State) briefSource(code Value) string {
	source := s.Text(*s.at(code + codeSource))
	if len(source) > trace.MaxText && source[0] != '@' {
		source = source[:trace.MaxText]
	}
	return strings.Clone(bytecode.ShortSource(source))
}

// functionName gives the name that follows the lines and the live registers in a block's info.
func (s *State) functionName(code Value) string {
	info := *s.at(code + codeInfo)
	switch name := s.bytes(info+bytesData, s.length(info))[5*s.length(code):]; {
	case len(name) > 0:
		return string(name)
	case *s.u32(code + codeLines) == 0:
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
