package report_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

const hostile = `</script><img src=x onerror=alert(1)>`

// leak fills the heap through a table whose key, like the chunk's name, is hostile.
const leak = `
store = {["` + hostile + `"] = {}}
local function remember(list, i)
  list[i] = {id = i, name = ("x"):rep(200) .. i}
end
local _, list = next(store)
pcall(function() for i = 1, 1e9 do remember(list, i) end end)
`

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func leakTrace(t *testing.T) []byte {
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}}))
	var recorded bytes.Buffer
	must(profile.Start(state.Heap(), profile.Options{Name: hostile, Trace: &recorded}))
	must(state.RunString(t.Context(), hostile, leak))
	check(state.Close(t.Context()))
	return recorded.Bytes()
}

// traceOf encodes the records that describe gives it.
func traceOf(describe func(write func(...trace.Record))) []byte {
	var data bytes.Buffer
	w := trace.NewWriter(&data)
	describe(func(records ...trace.Record) {
		for _, r := range records {
			check(w.Write(r))
		}
	})
	check(w.Close())
	return data.Bytes()
}

func pageOf(t *testing.T, data []byte, snapshot int) *report.Page {
	file := must(analyser.OpenAt(t.Context(), "app.trace", bytes.NewReader(data), int64(len(data)), analyser.Options{}))
	return must(report.FromFile(t.Context(), file, snapshot))
}

func htmlOf(page *report.Page) string {
	var html bytes.Buffer
	check(page.Write(&html))
	return html.String()
}

func saved(t *testing.T, page *report.Page) (path string) {
	path = filepath.Join(t.TempDir(), "report.html")
	check(os.WriteFile(path, []byte(htmlOf(page)), 0o666))
	return path
}
