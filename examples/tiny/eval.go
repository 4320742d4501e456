package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tenure/tenure"
)

const maxDepth = 20_000

type interpreter struct {
	file  string
	out   io.Writer
	depth int
}

// lineError is an error at the innermost list that met it.
type lineError struct {
	file string
	line int
	error
}

func (e lineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.file, e.line, e.error) }
func (e lineError) Unwrap() error { return e.error }

func (in *interpreter) eval(s tenure.Scope, e *expr, env tenure.Value) (tenure.Value, error) {
	v, err := s.Eval(func(s tenure.Scope) (tenure.Value, error) {
		switch {
		case e.isList:
			return in.evalList(s, e, env)
		case e.name == "":
			return s.Int64(e.number)
		}
		v, holder := lookUp(env, e.name)
		if holder.IsNil() {
			return v, fmt.Errorf("%s is not defined", e.name)
		}
		return v, nil
	})
	if err != nil && !errors.As(err, new(lineError)) {
		err = lineError{in.file, e.line, err}
	}
	return v, err
}

// evalBody gives the value of the last expression, and lets the others' go at once.
func (in *interpreter) evalBody(s tenure.Scope, body []*expr, env tenure.Value) (tenure.Value, error) {
	for ; len(body) > 1; body = body[1:] {
		err := s.Do(func(s tenure.Scope) error {
			_, err := in.eval(s, body[0], env)
			return err
		})
		if err != nil {
			return tenure.Value{}, err
		}
	}
	if len(body) == 0 {
		return tenure.Value{}, nil
	}
	return in.eval(s, body[0], env)
}

func isTrue(v tenure.Value) bool { return !v.IsNil() && !v.Equal(tenure.Bool(false)) }

func isNotName(e *expr) bool { return e.name == "" }

func (in *interpreter) evalList(s tenure.Scope, e *expr, env tenure.Value) (tenure.Value, error) {
	if len(e.items) == 0 {
		return tenure.Value{}, nil
	}
	if in.depth == maxDepth {
		return tenure.Value{}, errors.New("calls are nested too deeply")
	}
	in.depth++
	defer func() { in.depth-- }()
	s.SetLine(e.line)
	switch form, args := e.items[0].name, e.items[1:]; {
	case (form == "def" || form == "set") && len(args) == 2 && args[0].name != "":
		return tenure.Value{}, in.assign(s, form == "def", args[0].name, args[1], env)
	case form == "fn" && len(args) > 0 && args[0].isList && !slices.ContainsFunc(args[0].items, isNotName):
		return newClosure(s, e, env)
	case form == "if" && len(args) == 3:
		return in.choose(s, args[0], args[1], args[2], env)
	case form == "while" && len(args) > 0:
		return tenure.Value{}, in.loop(s, args[0], args[1:], env)
	case slices.Contains([]string{"def", "set", "fn", "if", "while"}, form):
		return tenure.Value{}, fmt.Errorf("malformed %s", form)
	}
	return in.call(s, e, env)
}

func (in *interpreter) assign(s tenure.Scope, isNew bool, name string, e *expr, env tenure.Value) error {
	v, err := in.eval(s, e, env)
	if err != nil {
		return err
	}
	if !isNew {
		if _, env = lookUp(env, name); env.IsNil() {
			return fmt.Errorf("%s is not defined", name)
		}
	}
	return define(s, env, name, v)
}

func (in *interpreter) choose(s tenure.Scope, test, yes, no *expr, env tenure.Value) (tenure.Value, error) {
	v, err := in.eval(s, test, env)
	switch {
	case err != nil:
		return v, err
	case isTrue(v):
		return in.eval(s, yes, env)
	}
	return in.eval(s, no, env)
}

func (in *interpreter) loop(s tenure.Scope, test *expr, body []*expr, env tenure.Value) (err error) {
	for again := true; again && err == nil; {
		err = s.Do(func(s tenure.Scope) error {
			v, err := in.eval(s, test, env)
			if again = err == nil && isTrue(v); again {
				_, err = in.evalBody(s, body, env)
			}
			return cmp.Or(err, s.Poll())
		})
	}
	return err
}

func (in *interpreter) call(s tenure.Scope, e *expr, env tenure.Value) (_ tenure.Value, err error) {
	values := make([]tenure.Value, len(e.items))
	for i, item := range e.items {
		if values[i], err = in.eval(s, item, env); err != nil {
			return tenure.Value{}, err
		}
	}
	s.SetLine(e.line)
	callee, args := values[0], values[1:]
	if callee.Kind() != tenure.KindHost {
		return tenure.Value{}, errors.New("only a function can be called")
	}
	if b, ok := callee.Host().(builtin); ok {
		return b.call(s, args)
	}
	return in.enter(s, cmp.Or(e.items[0].name, "fn"), callee, args)
}

func (in *interpreter) enter(s tenure.Scope, name string, closure tenure.Value, args []tenure.Value) (tenure.Value, error) {
	fn := closure.Host().(*expr)
	params, body := fn.items[1].items, fn.items[2:]
	if len(args) != len(params) {
		return tenure.Value{}, fmt.Errorf("got %d arguments, want %d", len(args), len(params))
	}
	s.PushFrame(name, in.file, fn.line)
	defer s.PopFrame()
	env, err := newEnv(s, closure.At(0))
	for i := 0; i < len(args) && err == nil; i++ {
		err = define(s, env, params[i].name, args[i])
	}
	if err != nil {
		return tenure.Value{}, err
	}
	return in.evalBody(s, body, env)
}
