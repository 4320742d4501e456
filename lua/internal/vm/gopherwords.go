package vm

import (
	"fmt"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// The errors of the Gopher dialect. Programs that were written for gopher-lua show its wording to their
// users, and test for it.

// chunkLabel gives the form of a chunk's name that messages use.
func (s messages) chunkLabel(name string) string {
	if !s.Gopher {
		return bytecode.ShortSource(name)
	}
	return excerpt(name)
}

// Blame gives "file:line: " for the first call from a level down that is in Lua, or else a space.
func (s Debug) Blame(level int) string {
	for f, ok := s.FrameAt(Nil, level); ok; f, ok = s.Caller(f) {
		if s.IsLuaFunction(s.FunctionOf(f)) {
			return s.position(f)
		}
	}
	return " "
}

// CalleeName gives the name by which gopher-lua knows the function of a frame. May collect.
func (s Debug) CalleeName(f Frame) string {
	if f.Depth() == 1 && s.coroutineOf(&f) == s.Main() {
		return "main chunk"
	} else if _, name := s.NameOf(f); name != "" {
		return name
	} else if info := s.Describe(s.FunctionOf(f)); info.What != "C" {
		return fmt.Sprintf("<%s:%d>", info.ShortSource, info.Line)
	}
	return "(anonymous)"
}

func (s messages) gopherError(format string, args ...any) {
	s.Throw(s.Strings().New(s.Debug().Blame(0) + fmt.Sprintf(format, args...)))
}

func (s messages) indexError(obj, key Value, from operand) {
	if !s.Gopher {
		s.typeError(obj, "index", from)
	}
	var name string
	switch s.Type(key) {
	case TypeString:
		name = s.Excerpt(key)
	case TypeNumber:
		name = string(s.AppendNumber(nil, key))
	case TypeBoolean:
		name = fmt.Sprint(key == True)
	default:
		name = s.Type(key).String()
	}
	s.gopherError("attempt to index a non-table object(%s) with key '%s'", s.Type(obj), name)
}

// GopherOperandError raises the error that an event has no handler, if the dialect is Gopher.
func (s *State) GopherOperandError(event Event, a, b Value) {
	switch {
	case !s.Gopher:
	case event == EventUnm || event == EventLen:
		s.messages().gopherError("%s undefined", event)
	case event == EventCall:
		s.messages().gopherError("attempt to call a non-function object")
	case event == EventLt:
		s.messages().gopherError("attempt to compare %s with %s", s.Type(a), s.Type(b))
	default:
		s.messages().gopherError("cannot perform %s operation between %s and %s", event.String()[2:], s.Type(a), s.Type(b))
	}
}

// gopherWordings has the messages that differ only in their words.
var gopherWordings = map[string]string{
	"cannot resume dead coroutine":                         "can not resume a dead thread",
	"cannot resume non-suspended coroutine":                "can not resume a running thread",
	"attempt to yield from outside a coroutine":            "can not yield from outside of a coroutine",
	"'__index' chain too long; possible loop":              "too many recursions in gettable",
	"'__newindex' chain too long; possible loop":           "too many recursions in settable",
	"unfinished capture":                                   "unfinished capture at EOS",
	"wrong number of arguments to 'insert'":                "wrong number of arguments",
	"'setfenv' cannot change environment of given object":  "cannot change the environment of given object",
	"invalid value (%s) at index %d in table for 'concat'": "invalid value (%s) at index %d in table for concat",
}

// worded gives a message as the dialect has it.
func (s messages) worded(message string) string {
	if other, ok := gopherWordings[message]; ok && s.Gopher {
		return other
	}
	return message
}

// Place gives "file:line:" for the frame of a Lua function, and otherwise "[G]:".
func (s Debug) Place(f Frame) string {
	if s.IsLuaFunction(s.FunctionOf(f)) {
		return strings.TrimSuffix(s.position(f), " ")
	}
	return "[G]:"
}

// gopherTraceback ends with a line for the host, which is a level too. May collect.
func (s Debug) gopherTraceback(co Value, level int) string {
	const shownAtEachEnd = 7
	var text strings.Builder
	text.WriteString("stack traceback:")
	f, ok := s.FrameAt(co, level)
	reachesHost, isLong := ok || f.Depth() == level, f.Depth() > 3*shownAtEachEnd
	for shown := 0; ok; shown++ {
		if !isLong || shown < shownAtEachEnd || f.Depth() < shownAtEachEnd {
			s.Spend(100)
			fmt.Fprintf(&text, "\n\t%s in %s", s.Place(f), describeCallee(s.CalleeName(f)))
		} else if shown == shownAtEachEnd {
			text.WriteString("\n\t...")
		}
		f, ok = s.Caller(f)
	}
	if s.ReleaseFrame(f); reachesHost {
		text.WriteString("\n\t[G]: ?")
	}
	return text.String()
}

func describeCallee(name string) string {
	switch {
	case name == "main chunk":
		return name
	case name[0] == '<' || name[0] == '(':
		return "function " + name
	}
	return "function '" + name + "'"
}
