package gc

// Frame is a place in a guest's code, as a runtime reports it for the profiler.
type Frame struct {
	Function, File string
	Line           int
}

// Frames lends t's frames, outermost first, to t's goroutine or to whoever has stopped it.
func (t *Thread) Frames() []Frame { return t.frames }

// PushFrame adds an innermost frame.
func (t *Thread) PushFrame(f Frame) { t.frames = append(t.frames, f) }

// TruncateFrames keeps the outermost n frames.
func (t *Thread) TruncateFrames(n int) { t.frames = t.frames[:n] }
