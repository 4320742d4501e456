package argo

import (
	"context"
	"errors"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

// Tenure runs each script in a fresh sandboxed clone, under a memory limit and a step budget.
type Tenure struct{ scripts map[string]prepared }

// NewTenure makes a runner. It compiles a script only once.
func NewTenure() *Tenure { return &Tenure{map[string]prepared{}} }

// prepared is a template in which one script is loaded.
type prepared struct {
	template *lua.Template
	function lua.Kept
}

func (t *Tenure) prepare(ctx context.Context, script Script) (p prepared, err error) {
	if p, ok := t.scripts[script.Path]; ok {
		return p, nil
	}
	state, err := lua.New(lua.Options{Compat: true, Heap: tenure.Config{Limit: 16 * tenure.MiB}, MaxSteps: 10_000_000})
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, state.Close(ctx)) }()
	function, err := state.LoadString(ctx, script.Path, script.Source)
	if err != nil {
		return p, err
	}
	if p.function, err = state.Keep(function, script.Path); err != nil {
		return p, err
	}
	if p.template, err = state.Template(); err == nil {
		t.scripts[script.Path] = p
	}
	return p, err
}

// Check runs a health check.
func (t *Tenure) Check(ctx context.Context, c Check) (health Health, err error) {
	err = t.run(ctx, c.Script, c.Object, nil, &health)
	return health, err
}

// Act runs an action, and gives what it returns.
func (t *Tenure) Act(ctx context.Context, a Action) (result any, err error) {
	err = t.run(ctx, a.Script, a.Object, a.Parameters, &result)
	return result, err
}

func (t *Tenure) run(ctx context.Context, script Script, object, parameters Object, result any) (err error) {
	p, err := t.prepare(ctx, script)
	if err != nil {
		return err
	}
	state, err := p.template.New(lua.CloneOptions{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close(ctx)) }()
	if err := state.SetGlobal("obj", object); err != nil {
		return err
	}
	if parameters != nil {
		if err := state.SetGlobal("actionParams", parameters); err != nil {
			return err
		}
	}
	function, err := state.Resolve(p.function)
	if err != nil {
		return err
	}
	returned, err := state.CallOne(ctx, function)
	if err != nil {
		return err
	}
	return returned.Decode(result)
}
