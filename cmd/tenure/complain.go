package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// diagnostics is standard error. A run makes it an outlet.
var diagnostics io.Writer = os.Stderr

// say writes to diagnostics. There is nowhere to report that that failed.
func say(format string, args ...any) { _, _ = fmt.Fprintf(diagnostics, format, args...) }

// complain writes an error to stderr, after the command's name.
func complain(err error) {
	say("tenure: %s\n", describe(err))
}

// warn says what is amiss with a file that is used all the same.
func warn(path string, warnings []string) {
	for _, warning := range warnings {
		say("tenure: warning: %s: %s\n", path, warning)
	}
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
		return withTraceback(e.Error(), e.Traceback)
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
	if errors.Is(err, lua.ErrStepLimit) {
		return fmt.Errorf("%w (raise --max-steps)", err)
	}
	return err
}
