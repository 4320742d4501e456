package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/lua"
)

// repl reads, runs and prints until the input ends, or an error ends the whole run.
func (in *interpreter) repl(ctx context.Context) error {
	lines := newLineReader(ctx, in.show)
	defer lines.close()
	for {
		var end error
		err := in.state.Scope(func() error {
			err := in.evaluate(ctx, lines)
			_, exits := errors.AsType[*lua.ExitError](err)
			switch {
			case exits || errors.Is(err, lua.ErrStepLimit):
				end = err
			case ctx.Err() != nil:
				end = context.Cause(ctx)
			case errors.Is(err, errEndOfInput):
				end = err
			case err != nil && !errors.Is(err, errLineDropped):
				cli.Say("%s\n", describe(err))
			}
			return nil
		})
		if errors.Is(end, errEndOfInput) {
			in.show("\n")
			return nil
		} else if err != nil || end != nil {
			return errors.Join(err, end)
		}
	}
}

var errEndOfInput = errors.New("end of input")

func (in *interpreter) evaluate(ctx context.Context, lines lineReader) error {
	function, err := in.readChunk(ctx, lines)
	if err != nil {
		return err
	}
	results, err := in.call(function)
	if err != nil || len(results) == 0 {
		return err
	}
	show, err := in.state.Global("print")
	if err == nil {
		_, err = in.call(show, results...)
	}
	if e, ok := errors.AsType[*lua.RuntimeError](err); ok {
		return fmt.Errorf("error calling 'print' (%s)", e.Message)
	}
	return err
}

// readChunk takes a line as an expression if it is one, and else reads on while more could help.
func (in *interpreter) readChunk(ctx context.Context, lines lineReader) (lua.Value, error) {
	source, err := lines.read(in.prompt(ctx, "_PROMPT", "> "))
	if err != nil {
		if !errors.Is(err, errLineDropped) {
			err = errEndOfInput
		}
		return lua.Nil(), err
	}
	source = strings.TrimPrefix(source, "\uFEFF")
	if expression, ok := strings.CutPrefix(source, "="); ok {
		source = "return " + expression
	}
	if function, err := in.state.LoadString(ctx, "=stdin", "return "+source+";"); err == nil {
		return function, nil
	}
	for {
		function, err := in.state.LoadString(ctx, "=stdin", source)
		if e, ok := errors.AsType[*lua.SyntaxError](err); !ok || !e.Incomplete {
			return function, err
		}
		more, readErr := lines.read(in.prompt(ctx, "_PROMPT2", ">> "))
		if errors.Is(readErr, io.EOF) {
			return function, err
		} else if readErr != nil {
			return function, readErr
		}
		source += "\n" + more
	}
}

func (in *interpreter) prompt(ctx context.Context, global, otherwise string) string {
	if v, err := in.state.Global(global); err == nil && !v.IsNil() {
		if text, err := in.state.ToString(ctx, v); err == nil {
			return text
		}
	}
	return otherwise
}
