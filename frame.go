package tenure

import "github.com/tenure/tenure/internal/gc"

// PushFrame tells the profiler that the guest has entered a function. The frame lasts until PopFrame,
// or until the innermost scope ends.
func (s Scope) PushFrame(function, file string, line int) {
	t := s.hold()
	defer t.release()
	t.core.PushFrame(gc.Frame{Function: function, File: file, Line: line})
}

// SetLine says which line the innermost frame is executing.
func (s Scope) SetLine(line int) {
	t := s.hold()
	defer t.release()
	if len(t.core.Frames()) == 0 {
		panic(ErrNoFrame)
	}
	t.core.SetLine(line)
}

// PopFrame ends the last frame that was pushed in the innermost scope.
func (s Scope) PopFrame() {
	t := s.hold()
	defer t.release()
	n := len(t.core.Frames())
	if n == t.scopes[len(t.scopes)-1].frames {
		panic(ErrNoFrame)
	}
	t.core.TruncateFrames(n - 1)
}
