package main

import "github.com/tenure/tenure"

var (
	pairType   = tenure.MustType(tenure.TypeSpec{Name: "pair", Slots: []string{"head", "tail"}})
	head, tail = pairType.Slot("head"), pairType.Slot("tail")

	envType           = tenure.MustType(tenure.TypeSpec{Name: "environment", Slots: []string{"variables", "parent"}})
	variables, parent = envType.Slot("variables"), envType.Slot("parent")
)

func newPair(s tenure.Scope, first, rest tenure.Value) (tenure.Value, error) {
	pair, err := s.New(pairType)
	if err == nil {
		pair.Set(head, first)
		pair.Set(tail, rest)
	}
	return pair, err
}

func newEnv(s tenure.Scope, outer tenure.Value) (tenure.Value, error) {
	names, err := s.NewMap()
	if err != nil {
		return tenure.Value{}, err
	}
	env, err := s.New(envType)
	if err == nil {
		env.Set(variables, names.Value())
		env.Set(parent, outer)
	}
	return env, err
}

func define(s tenure.Scope, env tenure.Value, name string, v tenure.Value) error {
	key, err := s.Intern(name)
	if err != nil {
		return err
	}
	return env.Get(variables).Map().Set(key, v)
}

// lookUp gives a variable's value and the environment that holds it, which is nil if none does.
func lookUp(env tenure.Value, name string) (v, holder tenure.Value) {
	for ; !env.IsNil(); env = env.Get(parent) {
		if v, ok := env.Get(variables).Map().GetString(name); ok {
			return v, env
		}
	}
	return v, env
}

// newClosure ties a fn expression, which is a Go value, to the environment that it captures.
func newClosure(s tenure.Scope, fn *expr, env tenure.Value) (tenure.Value, error) {
	closure, err := s.NewHost(fn, 0, 1)
	if err == nil {
		closure.SetAt(0, env)
	}
	return closure, err
}
