package lua

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/tenure/tenure/lua/gopher/internal/source"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// ApiError is what a protected call returns, and what any other panics with.
type ApiError struct {
	Type       ApiErrorType
	Object     LValue
	StackTrace string
	// Cause is the error behind a syntax error, a file error, an ended context or a state that cannot run. At
	// the memory limit it is a *stats.Refusal.
	Cause error
}

// ApiErrorType says what failed.
type ApiErrorType int

// The kinds of failure.
const (
	ApiErrorSyntax ApiErrorType = iota
	ApiErrorFile
	ApiErrorRun
	ApiErrorError // a call with a message handler
	ApiErrorPanic // a Go function
)

// CompileError is a fault in a chunk whose syntax is good.
type CompileError = source.CompileError

func (e *ApiError) Error() string {
	if e.StackTrace == "" {
		return orNil(e.Object).String()
	}
	return orNil(e.Object).String() + "\n" + e.StackTrace
}

// Unwrap gives the Cause.
func (e *ApiError) Unwrap() error { return e.Cause }

var (
	errClosed = errors.New("the state is closed")
	errExited = errors.New("a goroutine exited in a Go function")
)

func causedBy(kind ApiErrorType, cause error) *ApiError {
	return &ApiError{Type: kind, Object: LString(cause.Error()), Cause: cause}
}

func runError(message string) *ApiError {
	return &ApiError{Type: ApiErrorRun, Object: LString(message)}
}

func (e *ApiError) isRefusal() bool {
	_, is := e.Cause.(*stats.Refusal) //nolint:errorlint // one that is wrapped is of a state that never ran
	return is
}

// orNone keeps a nil *ApiError from becoming an error that is not nil.
func (e *ApiError) orNone() error {
	if e == nil {
		return nil
	}
	return e
}

// errorFor takes a failure's value off the machine's stack. If a Go function raised that, it keeps what
// Lua's value cannot hold.
func (m *machine) errorFor(failure *vm.Failure) *ApiError {
	trace, raised := m.trace, m.raised
	m.trace, m.raised = "", nil
	if failure.Aborted != nil {
		if err, ok := errors.AsType[*ApiError](failure.Aborted); ok {
			return err
		}
		return causedBy(ApiErrorRun, failure.Aborted)
	}
	err := &ApiError{Type: ApiErrorRun, Object: m.export(m.vm.Pop()), StackTrace: trace}
	if failure.Refusal != nil {
		err.Cause = failure.Refusal
	} else if raised != nil && raised.Object == err.Object {
		err.Type, err.Cause = raised.Type, raised.Cause
		if raised.Type == ApiErrorPanic && raised.StackTrace != "" && !isTraced(raised) {
			err.StackTrace = raised.StackTrace + "\n" + trace
		} else if raised.StackTrace != "" {
			err.StackTrace = raised.StackTrace
		}
	}
	return err
}

func (ls *LState) errorForPanic(panicked any) *ApiError {
	if err, ok := panicked.(*ApiError); ok {
		return err
	}
	err := &ApiError{Type: ApiErrorPanic, Object: LString(fmt.Sprint(panicked))}
	if ls.Options.IncludeGoStackTrace {
		err.StackTrace = string(debug.Stack())
	}
	return err
}

// RaiseError raises a message, after the position of the nearest Lua code.
func (ls *LState) RaiseError(format string, args ...any) {
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	ls.Error(LString(format), 1)
}

// Error raises a value. A string comes after the position of the call at a level above 0.
func (ls *LState) Error(lv LValue, level int) {
	if message, ok := lv.(LString); ok && level > 0 {
		where := " "
		ls.m.inspect(func() { where = ls.m.vm.Debug().Blame(level - 1) })
		lv = LString(where) + message
	}
	ls.throw(&ApiError{Type: ApiErrorRun, Object: lv})
}

// throw ends a method that has no error to return.
func (ls *LState) throw(err *ApiError) {
	if ls.Panic != nil && ls.function == nil {
		if err.StackTrace == "" {
			err.StackTrace = tracebackTitle + "\n\t[G]: ?"
		}
		ls.Push(err.Object)
		ls.thrown = err
		ls.Panic(ls)
		ls.thrown = nil
	}
	panic(err)
}

// defaultPanic is what a state's Panic starts as.
func defaultPanic(ls *LState) {
	err := ls.thrown
	if ls.thrown = nil; err == nil {
		err = &ApiError{Type: ApiErrorRun, Object: ls.Get(-1)}
	} else {
		ls.Pop(1)
	}
	panic(err)
}
