package raw

import "github.com/tenure/tenure/internal/gc"

// PushFrame tells the profiler that the guest has entered a function.
func (t *Thread) PushFrame(function, file string, line int) {
	t.core.PushFrame(gc.Frame{Function: function, File: file, Line: line})
}

// SetLine says which line the innermost frame is executing.
func (t *Thread) SetLine(line int) { t.core.SetLine(line) }

// PopFrame ends the innermost frame.
func (t *Thread) PopFrame() { t.core.TruncateFrames(len(t.core.Frames()) - 1) }
