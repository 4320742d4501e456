package vm

import (
	"fmt"
	"strings"
)

// A long traceback shows this many calls from its top and from its bottom.
const (
	tracebackHead = 10
	tracebackTail = 11
)

// LoadedKey is the registry's key for the table of loaded modules.
const LoadedKey = "_LOADED"

// Traceback describes the calls of a coroutine, nil meaning the current one, from a level down.
// It starts with "stack traceback:". May collect.
func (s Debug) Traceback(co Value, level int) string {
	if s.Gopher {
		return s.gopherTraceback(co, level)
	}
	var text strings.Builder
	text.WriteString("stack traceback:")
	f, ok := s.FrameAt(co, level)
	for shown := 0; ok; shown++ {
		if skip := f.Depth() - tracebackTail; shown == tracebackHead && skip > 0 {
			fmt.Fprintf(&text, "\n\t...\t(skipping %d levels)", skip)
			for range skip {
				f, _ = s.Caller(f)
			}
		}
		s.describeFrame(&text, f)
		f, ok = s.Caller(f)
	}
	s.ReleaseFrame(f)
	return text.String()
}

func (s Debug) describeFrame(text *strings.Builder, f Frame) {
	s.Spend(100)
	info := s.Describe(s.FunctionOf(f))
	fmt.Fprintf(text, "\n\t%s:", info.ShortSource)
	if line := s.LineOf(f); line > 0 {
		fmt.Fprintf(text, "%d:", line)
	}
	if name := s.globalName(s.FunctionOf(f)); name != "" {
		fmt.Fprintf(text, " in function '%s'", name)
	} else if kind, name := s.NameOf(f); kind != "" {
		fmt.Fprintf(text, " in %s '%s'", kind, name)
	} else if info.What == "main" {
		text.WriteString(" in main chunk")
	} else if info.What == "Lua" {
		fmt.Fprintf(text, " in function <%s:%d>", info.ShortSource, info.Line)
	} else {
		text.WriteString(" in ?")
	}
	if s.IsTailCall(f) {
		text.WriteString("\n\t(...tail calls...)")
	}
}

// maxSearch is how many entries globalName looks at. A script can make the modules endless, and a
// traceback is also written after the budget or the context has ended.
const maxSearch = 1 << 14

// globalName looks for a function among the loaded modules and their fields.
func (s Debug) globalName(function Value) string {
	loaded := s.Tables().RawGetField(s.Registry(), LoadedKey)
	if !s.IsTable(loaded) {
		return ""
	}
	lastFuel := s.fuel - maxSearch // Traverse takes one for each entry
	for name, module, i := s.Tables().Traverse(loaded, 0); name != Nil && s.fuel > lastFuel; name, module, i = s.Tables().Traverse(loaded, i) {
		switch {
		case !s.IsString(name):
		case module == function:
			return s.Excerpt(name)
		case s.IsTable(module):
			for key, v, j := s.Tables().Traverse(module, 0); key != Nil && s.fuel > lastFuel; key, v, j = s.Tables().Traverse(module, j) {
				if v == function && s.IsString(key) {
					return strings.TrimPrefix(s.Excerpt(name)+"."+s.Excerpt(key), "_G.")
				}
			}
		}
	}
	return ""
}
