package vm

import (
	"cmp"
	"strings"

	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
)

// maxOriginFrames is how many of the innermost calls an error's origin has.
const maxOriginFrames = 100

// locate gives the calls of Lua functions that are under way. It burns no fuel and never collects, so it
// works wherever a run can end.
func (s *State) locate() *stats.Frame {
	if !s.LocatesErrors || s.heapClosed || s.Current() == Nil {
		return nil
	}
	var calls [maxOriginFrames]profile.Call
	top := s.topFrame(s.Current())
	n, _ := s.callsFrom(top.frames, top.frame, top.base, top.pc, calls[:], false)
	if n = s.callsOfResumers(s.Current(), calls[:], n); n == 0 {
		return nil
	}
	frames, sources := make([]stats.Frame, n), map[Value]string{}
	for i, call := range calls[:n] {
		code := call.Code.Value()
		source := s.get(code, codeSource)
		if _, known := sources[source]; !known { // a name can be as long as its chunk
			sources[source] = strings.Clone(ChunkTitle(s.Text(source)))
		}
		frames[i] = stats.Frame{Source: sources[source], Line: s.lineOfCall(call), Function: s.functionName(code)}
		if i > 0 {
			frames[i-1].Caller = &frames[i]
		}
	}
	return &frames[0]
}

// ChunkTitle gives a chunk's whole name, without the sign that says how messages show it.
func ChunkTitle(name string) string {
	if strings.HasPrefix(name, "@") || strings.HasPrefix(name, "=") {
		return name[1:]
	}
	return name
}

// noteOrigin comes before an error is handled. One that a wrapped coroutine passes on keeps the origin that
// it has. One that a script will catch needs none.
func (s *State) noteOrigin() {
	if s.LocatesErrors && (s.errorOrigin == nil || !s.isPassingOn(s.topFrame(s.Current()))) && s.willReachHost() {
		s.errorOrigin = s.locate()
	}
}

// isPassingOn reports whether a frame raises again the error that ends the coroutine it has resumed.
func (s *State) isPassingOn(c stackCursor) bool {
	if !c.isCall() {
		return false
	}
	function := s.load(c.base - word)
	return s.tagOf(function) == tagNative && s.nativeOf(function).PassesErrorsOn
}

// willReachHost reports whether nothing would catch an error before the host's innermost try.
func (s *State) willReachHost() bool {
	t := &s.tries[len(s.tries)-1]
	for co, level := s.Current(), s.level; t.stopsAbort; level-- {
		c := s.topFrame(co)
		if level < s.level && !s.isPassingOn(c) {
			return false
		}
		floor := c.frames + t.frame*addr(b2i(level == t.level))
		for at := c.frame; at > floor; at -= frameSize {
			if s.record(at).flags&isProtected != 0 {
				return false
			}
		}
		if level == t.level {
			return true
		}
		co = s.t.Context(co.Ref()).Local(localResumer)
	}
	return false
}

// PassOn is Throw for the error that a native function which PassesErrorsOn has just returned.
func (s *State) PassOn(v Value) {
	origin := s.errorOrigin
	v = s.handle(v)
	s.errorOrigin = cmp.Or(origin, s.errorOrigin)
	s.unwind(v)
}

func (s *State) takeOrigin() *stats.Frame {
	origin := s.errorOrigin
	s.errorOrigin = nil
	return origin
}
