package lua

import (
	"errors"

	"github.com/tenure/tenure/stats"
)

// Frame is a call of a Lua function: the whole name of its chunk, its line, and its caller.
type Frame = stats.Frame

// Where gives the innermost Lua function that was under way when a call failed with err, or the place of a
// syntax error. Its callers follow it, through the coroutines that were running, up to 100 in all.
// It gives nil if no Lua function was running, and for an *ExitError, which is no fault.
func Where(err error) *Frame {
	if e, ok := errors.AsType[locatedError](err); ok {
		return e.where()
	}
	if refusal, ok := errors.AsType[*stats.Refusal](err); ok {
		return refusal.Where
	}
	return nil
}

type locatedError interface {
	error
	where() *Frame
}

// origin is the part of an error that says where it happened.
type origin struct{ frame *Frame }

func (o origin) where() *Frame { return o.frame }

type stepLimitError struct{ origin }

func (*stepLimitError) Error() string { return ErrStepLimit.Error() }
func (*stepLimitError) Unwrap() error { return ErrStepLimit }

// locate gives the reason for an Abort its origin.
func locate(reason error, frame *Frame) error {
	if e, ok := reason.(*ContextError); ok && e.frame == nil { //nolint:errorlint // abortFor made it
		e.frame = frame
	} else if reason == ErrStepLimit && frame != nil { //nolint:errorlint // the machine gives it bare
		return &stepLimitError{origin{frame}}
	}
	return reason
}
