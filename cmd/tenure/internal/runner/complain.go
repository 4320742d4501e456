package runner

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// complain writes an error of a run to stderr.
func complain(err error) { cli.Say("tenure: %s\n", describe(err)) }

// reported complains of an error that kept a run from starting, and leaves only its exit status.
func reported(err error) error {
	if _, isStatus := errors.AsType[cli.ExitStatus](err); isStatus || err == nil {
		return err
	}
	complain(err)
	return cli.ExitStatus(1)
}

// describe gives an error as the standard interpreter shows it.
func describe(err error) string {
	if e, ok := errors.AsType[*lua.RuntimeError](err); ok {
		// A value that describes itself with __tostring gets no traceback.
		if t := e.Value.Type(); t != lua.TypeString && t != lua.TypeNumber && !strings.HasPrefix(e.Message, "(error object is") {
			return e.Message
		}
		return withTraceback(e.Message, e.Traceback)
	}
	if e, ok := errors.AsType[*lua.ContextError](err); ok {
		return withTraceback(withAdvice(e).Error(), e.Traceback)
	}
	if _, ok := errors.AsType[*lua.SyntaxError](err); ok {
		return err.Error()
	}
	return strings.TrimPrefix(withAdvice(err).Error(), "tenure: ")
}

func withTraceback(message, traceback string) string {
	if traceback == "" {
		return message
	}
	return message + "\n" + traceback
}

// withAdvice adds the flag that would help.
func withAdvice(err error) error {
	if refusal, ok := errors.AsType[*stats.Refusal](err); ok && refusal.Bound == stats.BoundLimit {
		return fmt.Errorf("%w (%s)", err, refusalAdvice)
	}
	if _, ok := errors.AsType[timedOut](err); ok {
		return fmt.Errorf("%w (raise --timeout)", err)
	}
	if errors.Is(err, lua.ErrStepLimit) {
		return fmt.Errorf("%w (raise --max-steps)", err)
	}
	return err
}
