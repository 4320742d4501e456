package main

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

// placesEach is how many of a tenant's requests run at once. That keeps one tenant from taking the
// whole budget, or every processor.
const placesEach = 4

type tenant struct {
	template *lua.Template
	handler  lua.Kept
	places   chan struct{}
}

// newTenant runs a tenant's script, under the limits of a request, and keeps what that leaves.
func newTenant(ctx context.Context, scripts fs.FS, file string, l limits) (*tenant, error) {
	source, err := fs.ReadFile(scripts, file)
	if err != nil {
		return nil, err
	}
	state, err := lua.New(lua.Options{Heap: tenure.Config{Limit: l.each}, MaxSteps: l.steps})
	if err != nil {
		return nil, err
	}
	defer discard(state)
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	results, err := state.RunString(ctx, file, string(source))
	if err != nil {
		return nil, err
	} else if len(results) == 0 || results[0].Type() != lua.TypeFunction {
		return nil, fmt.Errorf("%s must return a function", file)
	}
	t := &tenant{places: make(chan struct{}, placesEach)}
	if t.handler, err = state.Keep(results[0], "handler"); err != nil {
		return nil, err
	}
	t.template, err = state.Template()
	return t, err
}

// handle calls the tenant's function in a clone of its template, from JSON to JSON.
func (t *tenant) handle(ctx context.Context, state *lua.State, body []byte) ([]byte, error) {
	handler, err := state.Resolve(t.handler)
	if err != nil {
		return nil, err
	}
	request, err := state.FromJSON(body)
	if err != nil {
		return nil, err
	}
	result, err := state.CallOne(ctx, handler, request)
	if err != nil {
		return nil, err
	}
	return result.MarshalJSON()
}

// discard closes a state without running its finalizers, which in a sandbox have nothing to release.
func discard(state *lua.State) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = state.Close(ended) // with no script to run, and no file, nothing can fail
}
