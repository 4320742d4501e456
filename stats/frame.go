package stats

// Frame is a call that a runtime on the heap had under way when something failed.
type Frame struct {
	Source   string // the whole name of the file or the chunk
	Line     int    // 0 if the code has no lines
	Function string
	Caller   *Frame // nil for the outermost one that is known
}
