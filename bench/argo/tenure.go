package argo

import (
	"context"
	"errors"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

// Tenure runs each script in a fresh sandboxed clone, under a memory limit and a step budget.
type Tenure struct {
	template *lua.Template
	chunks   map[string]*lua.Chunk
}

// NewTenure makes the template.
func NewTenure(ctx context.Context) (*Tenure, error) {
	state, err := lua.New(lua.Options{Compat: true, Heap: tenure.Config{Limit: 16 * tenure.MiB}, MaxSteps: 10_000_000})
	if err != nil {
		return nil, err
	}
	template, err := state.Template()
	return &Tenure{template, map[string]*lua.Chunk{}}, errors.Join(err, state.Close(ctx))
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
	chunk := t.chunks[script.Path]
	if chunk == nil {
		if chunk, err = lua.CompileCompat(script.Path, script.Source); err != nil {
			return err
		}
		t.chunks[script.Path] = chunk
	}
	state, err := t.template.New(lua.CloneOptions{})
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
	results, err := state.Run(ctx, chunk)
	if err != nil || len(results) == 0 {
		return err
	}
	return results[0].Decode(result)
}
