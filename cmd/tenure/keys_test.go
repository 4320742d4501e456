package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// addKeys gathers the path of each key in a JSON value. A record of print goes by its kind.
func addKeys(keys map[string]bool, prefix string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addKeys(keys, prefix, item)
		}
	case map[string]any:
		if prefix == "print" {
			prefix += "." + value["kind"].(string)
		}
		for key, item := range value {
			addKeys(keys, prefix+"."+key, item)
		}
	default:
		keys[prefix] = true
	}
}

// Programs rely on these keys. A line may be added to the file, but none changed or taken out.
func TestJSONKeysStayAsTheyAre(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	trace, dump := filepath.Join(dir, "trace"), filepath.Join(dir, "dump")
	const script = `tenure.snapshot("start")
		texts = {} for i = 1, 100 do texts[i] = ("t"):rep(2000) .. i end -- in an export, byte[] of the application's strings
		pcall(function() while true do list = {next = list, {}} other = list end end)
		list, other = nil collectgarbage()`
	statistics := output(t, tenureRun("--max-heap", "1M", "--sample", "exact", "--ring", "64K", "--trace", trace, "--stats-json", "-", "-e", script))
	output(t, exec.Command("tenure", "export", "--format", "hprof", "-o", dump, trace))

	keys := map[string]bool{}
	read := func(name, text string) {
		for values := json.NewDecoder(strings.NewReader(text)); values.More(); {
			var value any
			if err := values.Decode(&value); err != nil {
				t.Fatal(name, err)
			}
			addKeys(keys, name, value)
		}
	}
	read("stats", statistics)
	for _, args := range [][]string{
		{"analyze", trace}, {"analyze", dump}, {"analyze", "--snapshot", "start", trace}, {"diff", "--to", "2", trace},
		{"sites", "--stacks", trace}, {"print", trace}, {"print", version1},
	} {
		read(args[0], output(t, exec.Command("tenure", append(args, "--json")...)))
	}
	file, err := os.ReadFile("testdata/json-keys.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range strings.Fields(string(file)) {
		if !keys[key] {
			t.Errorf("%s is gone", key)
		}
		delete(keys, key)
	}
	if len(keys) > 0 {
		t.Errorf("these are new:\n%s", strings.Join(slices.Sorted(maps.Keys(keys)), "\n"))
	}
}
