package gc

// Frame is a place in a guest's code, as a runtime reports it for the profiler.
type Frame struct {
	Function, File string
	Line           int
}

// Frames lends t's frames, outermost first, to t's goroutine or to whoever has stopped it.
func (t *Thread) Frames() []Frame { return t.frames }

// PushFrame adds an innermost frame.
func (t *Thread) PushFrame(f Frame) {
	if t.settleTime(); t.Meter != nil && len(t.frames) == 0 {
		t.Meter.Claim()
	}
	t.frames = append(t.frames, f)
}

// SetLine moves the innermost frame to another line.
func (t *Thread) SetLine(line int) {
	t.settleTime()
	t.frames[len(t.frames)-1].Line = line
}

// TruncateFrames keeps the outermost n frames.
func (t *Thread) TruncateFrames(n int) {
	if n < len(t.frames) {
		t.settleTime()
	}
	t.frames = t.frames[:n]
}
