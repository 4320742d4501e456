package vm

import (
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

// timedCall is a call of any function, for a sample of time. It is good until the next collection.
type timedCall struct {
	function Value
	pc       addr
}

// appendTimedCalls gives the innermost calls, through the coroutines that resumed this one.
func (s timekeeper) appendTimedCalls(calls []timedCall, most int) []timedCall {
	for co := s.Current(); co != Nil && len(calls) < most; co = s.t.Context(co.Ref()).Local(localResumer) {
		for c := s.topFrame(co); c.isCall() && len(calls) < most; c = s.below(c) {
			calls = append(calls, timedCall{s.load(c.base - word), c.pc})
		}
	}
	return calls
}

func (p *profiled) Frames(most int) []trace.Function {
	s := (*State)(p)
	return s.timekeeper().describeCalls(s.timekeeper().appendTimedCalls(nil, most))
}

func (s timekeeper) describeCalls(calls []timedCall) []trace.Function {
	frames := make([]trace.Function, 0, len(calls)+1)
	for i, p := range calls {
		switch tag := s.tagOf(p.function); {
		case i > 0 && p == calls[i-1]:
			frames = append(frames, frames[len(frames)-1])
		case tag == tagClosure:
			code := s.get(p.function, closureCode)
			call := profile.Call{Code: code.Ref()}
			if s.holds(code, p.pc) {
				call.Line = int(s.lineAt(code, p.pc))
			}
			frames = append(frames, (*profiled)(s.State).Function(call))
		case tag == tagNative:
			frames = append(frames, trace.Function{Name: s.titleOfNative(p.function)})
		default: // a frame that is being left has its result there
			frames = append(frames, trace.Function{Name: "?"})
		}
	}
	return slices.DeleteFunc(frames, func(f trace.Function) bool { return f == trace.Function{} })
}

// Titled says what a CPU profile calls a native function. host is the function's Go value, if it has one.
type Titled interface{ Title(host any) string }

// Title is a name that never changes.
type Title string

// Unseen is the Title of a function that only passes a call from the host on. A profile leaves it out.
const Unseen Title = ""

// Title gives t.
func (t Title) Title(any) string { return string(t) }

func (s timekeeper) titleOfNative(function Value) string {
	host := s.t.Host(function.Ref())
	native, _ := host.(*Native)
	if index := *s.u32(addr(function) + nativeIndex); index != 0 {
		native = builtins[index]
	}
	switch {
	case native == nil:
		return "?"
	case native.Title != nil:
		return native.Title.Title(host)
	}
	return GoName(native.Call)
}

// GoName gives the name of a Go function, after the last element of its package's path.
func GoName(function any) string {
	f := reflect.ValueOf(function)
	if f.Kind() != reflect.Func {
		return "?"
	}
	return strings.TrimSuffix(path.Base(runtime.FuncForPC(f.Pointer()).Name()), "-fm")
}
