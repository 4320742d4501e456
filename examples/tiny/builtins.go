package main

import (
	"errors"
	"fmt"

	"github.com/tenure/tenure"
)

type builtin struct {
	name  string
	arity int
	body  func(s tenure.Scope, args []tenure.Value) (tenure.Value, error)
}

func (b builtin) call(s tenure.Scope, args []tenure.Value) (tenure.Value, error) {
	if len(args) != b.arity {
		return tenure.Value{}, fmt.Errorf("%s got %d arguments, want %d", b.name, len(args), b.arity)
	}
	return b.body(s, args)
}

func (in *interpreter) newGlobals(s tenure.Scope) (tenure.Value, error) {
	globals, err := newEnv(s, tenure.Value{})
	if err != nil {
		return globals, err
	}
	for _, b := range []builtin{
		onIntegers("+", func(s tenure.Scope, a, b int64) (tenure.Value, error) { return s.Int64(a + b) }),
		onIntegers("-", func(s tenure.Scope, a, b int64) (tenure.Value, error) { return s.Int64(a - b) }),
		onIntegers("*", func(s tenure.Scope, a, b int64) (tenure.Value, error) { return s.Int64(a * b) }),
		onIntegers("<", func(_ tenure.Scope, a, b int64) (tenure.Value, error) { return tenure.Bool(a < b), nil }),
		{"=", 2, func(_ tenure.Scope, v []tenure.Value) (tenure.Value, error) {
			return tenure.Bool(v[0].Equal(v[1])), nil
		}},
		{"pair", 2, func(s tenure.Scope, v []tenure.Value) (tenure.Value, error) { return newPair(s, v[0], v[1]) }},
		partOfPair("head", head),
		partOfPair("tail", tail),
		{"print", 1, in.print},
	} {
		function, err := s.NewHost(b, 0, 0)
		if err == nil {
			err = define(s, globals, b.name, function)
		}
		if err != nil {
			return globals, err
		}
	}
	return globals, nil
}

func onIntegers(name string, f func(s tenure.Scope, a, b int64) (tenure.Value, error)) builtin {
	return builtin{name, 2, func(s tenure.Scope, args []tenure.Value) (tenure.Value, error) {
		if args[0].Kind() != tenure.KindInt || args[1].Kind() != tenure.KindInt {
			return tenure.Value{}, errors.New(name + " needs integers")
		}
		return f(s, args[0].Int(), args[1].Int())
	}}
}

func partOfPair(name string, slot tenure.Slot) builtin {
	return builtin{name, 1, func(_ tenure.Scope, args []tenure.Value) (tenure.Value, error) {
		if !args[0].Is(pairType) {
			return tenure.Value{}, errors.New(name + " needs a pair")
		}
		return args[0].Get(slot), nil
	}}
}

func (in *interpreter) print(s tenure.Scope, args []tenure.Value) (tenure.Value, error) {
	text := show(args[0])
	return tenure.Value{}, s.Park(func() error {
		_, err := fmt.Fprintln(in.out, text)
		return err
	})
}

func show(v tenure.Value) string {
	switch v.Kind() {
	case tenure.KindNil:
		return "()"
	case tenure.KindBool:
		return fmt.Sprint(v.Bool())
	case tenure.KindInt:
		return fmt.Sprint(v.Int())
	case tenure.KindHost:
		return "<function>"
	}
	return "<pair>"
}
