package profile

import (
	"slices"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/trace"
)

func init() { bridge.Location = locationOf }

// locationOf gives a thread's innermost line, whether or not a profile is running.
func locationOf(t *gc.Thread) string {
	if g := guestOf(t); g != nil {
		stack := g.look()
		for _, call := range slices.Backward(stack.calls[:stack.depth]) {
			if f := g.Function(call); f.File != "" && f.Line > 0 {
				return lineOf(f.File, f.Line)
			}
		}
		return ""
	}
	for _, f := range slices.Backward(t.Frames()) {
		if f.File != "" && f.Line > 0 {
			return lineOf(f.File, f.Line)
		}
	}
	return ""
}

func lineOf(file string, line int) string {
	return trace.Function{File: clipPath(file), Line: line}.Location()
}
