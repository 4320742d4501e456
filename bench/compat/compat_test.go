// Package compat holds compat mode to what gopher-lua does. Each line of testdata is a script.
package compat

import (
	"fmt"
	"os"
	"strings"
	"testing"

	gopher "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/lua"
)

// show runs a script and gives its results as text. An uncaught error's message is not compared.
const show = `
local function show(v)
  if type(v) == "string" then return '"' .. v .. '"' end
  if type(v) == "number" or type(v) == "boolean" then return tostring(v) end
  if type(v) ~= "table" then return type(v) end
  local entries = {}
  for k, item in pairs(v) do entries[#entries + 1] = show(k) .. "=" .. show(item) end
  table.sort(entries)
  return "{" .. table.concat(entries, " ") .. "}"
end
local function results(ok, ...)
  if not ok then return "error" end
  local shown = {}
  for i = 1, select("#", ...) do shown[i] = show((select(i, ...))) end
  return table.concat(shown, ", ")
end
local f = loadstring("return " .. source, "probe") or loadstring(source, "probe")
return f and results(pcall(f)) or "syntax error"`

func onGopher(t *testing.T, source string) string {
	state := gopher.NewState()
	defer state.Close()
	state.SetGlobal("source", gopher.LString(source))
	if err := state.DoString(show); err != nil {
		t.Fatal(err)
	}
	return state.Get(-1).String()
}

func onTenure(t *testing.T, source string) string {
	state, err := lua.New(lua.Options{Compat: true, Grants: lua.GrantAll})
	if err == nil {
		err = state.SetGlobal("source", source)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = state.Close(t.Context()) }() // the results are read by then
	results, err := state.RunString(t.Context(), "show", show)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(results[0])
}

func eachScript(t *testing.T, file string, visit func(line string)) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
			visit(line)
		}
	}
}

func TestScriptsGiveWhatTheyDoOnGopherLua(t *testing.T) {
	eachScript(t, "testdata/same.txt", func(source string) {
		if got, want := onTenure(t, source), onGopher(t, source); got != want {
			t.Errorf("%s => %s <> %s", source, got, want)
		}
	})
}

func TestTheDocumentedDifferencesAreAsStated(t *testing.T) {
	eachScript(t, "testdata/different.txt", func(line string) {
		source, want, _ := strings.Cut(line, " => ")
		if got := onTenure(t, source) + " <> " + onGopher(t, source); got != want {
			t.Errorf("%s => %s, want %s", source, got, want)
		}
	})
}
