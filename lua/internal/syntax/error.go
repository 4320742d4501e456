package syntax

import "strconv"

// Error is a fault in source text.
type Error struct {
	Source     string // the chunk's name in its short form
	Line       int    // 0 for excessive nesting, which C Lua reports with no position
	Message    string
	Incomplete bool // the source ended too soon: more of it might mend the fault
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return e.Source + ":" + strconv.Itoa(e.Line) + ": " + e.Message
}
