// Package leaky is the script that the report's tests draw, in and out of a browser.
package leaky

import (
	"bytes"
	"context"
	"errors"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
)

// Hostile is a name that must stay text.
const Hostile = `</script><img src=x onerror=alert(1)>`

// Script fills the heap through a table whose key is Hostile.
const Script = `
store = {["` + Hostile + `"] = {}}
local function remember(list, i)
  list[i] = {id = i, name = ("x"):rep(200) .. i}
end
local _, list = next(store)
pcall(function() for i = 1, 1e9 do remember(list, i) end end)
`

// Trace records Script, in a chunk whose name is Hostile too.
func Trace(ctx context.Context) ([]byte, error) {
	state, err := lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}})
	if err != nil {
		return nil, err
	}
	var recorded bytes.Buffer
	if _, err = profile.Start(state.Heap(), profile.Options{Name: Hostile, Trace: &recorded}); err == nil {
		_, err = state.RunString(ctx, Hostile, Script)
	}
	err = errors.Join(err, state.Close(ctx))
	return recorded.Bytes(), err
}
