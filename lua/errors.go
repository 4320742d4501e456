package lua

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/syntax"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Errors, for errors.Is.
var (
	// ErrOutOfMemory matches a *stats.Refusal, which has the figures.
	ErrOutOfMemory = tenure.ErrOutOfMemory
	// ErrStepLimit is a call that spent its step budget.
	ErrStepLimit = vm.ErrStepLimit

	// ErrClosed is the use of a state, or of its values, after it or its heap was closed.
	ErrClosed = tenure.ErrClosed
	// ErrBusy is a state used by two goroutines at once, or closed or copied by its own Go function.
	ErrBusy = errors.New("lua: the state is in use")
	// ErrScopeClosed is the use of a Value after its scope has ended, or of a Call after its return.
	ErrScopeClosed = errors.New("lua: the scope has ended: State.Keep keeps a value beyond it")
	// ErrReleased is the use of a Kept, or of its Value, in a state that does not keep it.
	ErrReleased = errors.New("lua: the value has been released, or was kept in another state")
	// ErrForeignState is a Value used with a state other than its own.
	ErrForeignState = errors.New("lua: the value belongs to another state: State.Copy brings data across")
	// ErrWrongType is an operation or a conversion that a value's type does not allow.
	ErrWrongType = errors.New("lua: wrong type")
	// ErrCycle is the conversion of a value that contains itself.
	ErrCycle = errors.New("lua: the value contains itself")
	// ErrTooLarge is the conversion of a value that nests more than 1,000 deep, or that unfolds to
	// more than four times its state's limit.
	ErrTooLarge = errors.New("lua: the value is too large")
	// ErrNotCloneable is a template with a userdata that is neither shared nor has a clone hook.
	ErrNotCloneable = errors.New("lua: cannot clone a userdata")
)

// SyntaxError is a fault in source text, or a binary chunk that is damaged or not granted.
type SyntaxError struct {
	Source     string // the chunk's name, as messages shorten it; empty for a binary chunk
	Line       int    // 0 if the fault has no one place
	Message    string
	Incomplete bool // the source ended too soon: more of it might mend the fault

	wholeName string // if Source is not
}

func (e *SyntaxError) where() *Frame {
	return &Frame{Source: cmp.Or(e.wholeName, e.Source), Line: e.Line}
}

func (e *SyntaxError) Error() string {
	return (&syntax.Error{Source: e.Source, Line: e.Line, Message: e.Message}).Error()
}

// RuntimeError is an error that a script or a Go function raised, and that nothing caught.
type RuntimeError struct {
	// Message is the value as text, cut at 64 KiB.
	Message string
	// Value is what was raised. Unless it is a string of up to 64 KiB, or plain anyway, it lives in
	// the caller's scope.
	Value Value
	// Traceback starts with "stack traceback:", or is empty if no function was running.
	Traceback string

	origin
	cause error
	isNil bool // nil was raised, as opposed to a Value that the host has left unset
}

func (e *RuntimeError) Error() string { return e.Message }

// Unwrap gives the error of the Go function that raised e, if one did.
func (e *RuntimeError) Unwrap() error { return e.cause }

// ContextError is a call whose context ended. It matches both the context's error and its cause.
type ContextError struct {
	// Traceback says where the script was, if it had started.
	Traceback string

	origin
	err, cause error
}

func (e *ContextError) Error() string { return e.cause.Error() }

// Unwrap gives the context's error and its cause.
func (e *ContextError) Unwrap() []error { return []error{e.err, e.cause} }

// ExitError is a call that ended in os.exit.
type ExitError struct {
	Code int
	// Close says that the script asked for the state to be closed, and so for its finalizers to run.
	Close bool
}

func (e *ExitError) Error() string { return fmt.Sprintf("the script exited with status %d", e.Code) }

// PanicError is the panic of a Go function. Scripts see it as an ordinary error.
type PanicError struct {
	Value any
	Stack string // Go's
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Unwrap gives the panic's value, if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

const maxMessage = 64 << 10

// report is what the message handler learnt of the error that is unwinding.
type report struct {
	traceback string
	message   string // from __tostring
}

func describeError(machine *vm.State, v vm.Value) vm.Value {
	machine.Push(v)
	r := report{traceback: machine.Debug().Traceback(vm.Nil, 0)}
	v = machine.Get(machine.Top())
	if handler := machine.Metamethod(v, vm.EventToString); handler != vm.Nil && !machine.IsText(v) {
		if text := machine.CallWith(handler, v); machine.IsString(text) {
			r.message = clip(machine.Text(text))
		}
	}
	ownerOf(machine).report = r
	return machine.Pop()
}

// clip copies lent text.
func clip(text string) string {
	if len(text) > maxMessage {
		return text[:maxMessage] + "..."
	}
	return strings.Clone(text)
}

func (s *State) errorFor(failure *vm.Failure) error {
	r := s.report
	if s.report = (report{}); failure.Aborted != nil {
		return locate(failure.Aborted, failure.Origin)
	}
	v := s.vm.Pop()
	if failure.Refusal != nil {
		return failure.Refusal
	}
	e := &RuntimeError{Message: r.message, Traceback: r.traceback, origin: origin{failure.Origin}, isNil: v == vm.Nil}
	switch {
	case s.vm.IsString(v):
		e.Message = clip(s.vm.Text(v))
	case s.vm.IsText(v):
		e.Message = string(s.vm.AppendNumber(nil, v))
	case e.Message == "":
		e.Message = fmt.Sprintf("(error object is a %v value)", s.vm.Type(v))
	}
	if s.vm.IsString(v) && len(e.Message) <= maxMessage {
		e.Value = String(e.Message)
	} else {
		e.Value = s.wrap(v)
	}
	// A script may catch a Go function's error and raise it again, perhaps after a position.
	text := e.Message
	if s.vm.IsString(v) {
		text = s.vm.Text(v) // the message may be cut
	}
	for _, raised := range slices.Backward(s.goErrors) {
		if strings.HasSuffix(text, raised.ending) {
			e.cause = raised.err
			break
		}
	}
	return e
}

// goError is an error that a Go function raised, and how its message in Lua ends.
type goError struct {
	err    error
	ending string
}

// maxGoErrors leaves room for the clean-ups that fail while an error is on its way out.
const maxGoErrors = 8

func (s *State) noteGoError(err error, ending string) {
	if len(s.goErrors) == maxGoErrors {
		s.goErrors = slices.Delete(s.goErrors, 0, 1)
	}
	s.goErrors = append(s.goErrors, goError{err, ending})
}

func wrongType(expected string, got Type) error {
	return fmt.Errorf("%w: %s expected, got %v", ErrWrongType, expected, got)
}
