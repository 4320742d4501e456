package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

type siteDocument struct {
	Location string
}

func sitesIn(t *testing.T, trace string) (sites []siteDocument) {
	t.Helper()
	if err := json.Unmarshal([]byte(output(t, exec.Command("tenure", "sites", "--json", trace))), &sites); err != nil {
		t.Fatal(err)
	}
	return sites
}

func TestLeakingLineComesFirstInSitesAndInPprof(t *testing.T) {
	for _, name := range []string{"cache", "listeners", "local"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, dir := filepath.Join("testdata", "leaks", name+".lua"), t.TempDir()
			source, _ := os.ReadFile(path)
			before, _, _ := bytes.Cut(source, []byte("-- LEAK"))
			want := fmt.Sprintf("%s.lua:%d", name, 1+bytes.Count(before, []byte("\n")))
			trace, exported := filepath.Join(dir, "trace"), filepath.Join(dir, "heap.pb.gz")
			for _, limit := range []string{"8M", "256M"} {
				if err := tenureRun("--max-heap", limit, "--trace", trace, path).Run(); (err != nil) != (limit == "8M") {
					t.Fatalf("under %s: %v", limit, err)
				}
				if top := sitesIn(t, trace)[0]; !strings.HasSuffix(top.Location, want) {
					t.Errorf("under %s the first site is %+v, want %s", limit, top, want)
				}
			}
			output(t, exec.Command("tenure", "export", "--format", "pprof", "-o", exported, trace))
			top := output(t, exec.Command("go", "tool", "pprof", "-top", "-lines", "-sample_index=inuse_space", exported))
			if !regexp.MustCompile(`cum%\n.*` + regexp.QuoteMeta(want) + `\s`).MatchString(top) {
				t.Errorf("pprof does not start with %s:\n%s", want, top)
			}
		})
	}
}

func TestKilledRunLeavesATraceThatSitesReads(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	run := tenureRun("--trace", trace, "-e", "kept = ('x'):rep(1 << 20) io.read()")
	if _, err := run.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if file, _ := os.ReadFile(trace); bytes.Contains(file, []byte("(command line)")) {
			break
		}
	}
	_ = run.Process.Kill()
	_ = run.Wait()
	text, err := exec.Command("tenure", "sites", trace).CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)warning: .*cut short.*1\.0 MiB +1 .* string +\(command line\):1\n.*not yet freed`).Match(text) {
		t.Errorf("%v:\n%s", err, text)
	}
}

const version1 = "../../trace/testdata/version1.trace"

func TestDamageIsAnErrorAndACutAWarning(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile(version1)
	if err != nil {
		t.Fatal(err)
	}
	flipped, dir := bytes.Clone(file), t.TempDir()
	flipped[len(file)/2] ^= 1
	for says, data := range map[string][]byte{"cut short": file[:len(file)/2], "damaged: block": flipped} {
		path := filepath.Join(dir, "trace")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{{"sites"}, {"print"}, {"export", "--format", "pprof", "-o", filepath.Join(dir, "out")}} {
			var stderr strings.Builder
			command := exec.Command("tenure", append(args, path)...)
			command.Stderr = &stderr
			if err := command.Run(); (err == nil) != (says == "cut short") || !strings.Contains(stderr.String(), says) {
				t.Errorf("%v, for %q: %v: %s", args, says, err, &stderr)
			}
		}
	}
}

func TestAGzippedTraceReadsTheSame(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile(version1)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(file) // into memory
	path := filepath.Join(t.TempDir(), "trace.gz")
	if err := errors.Join(err, w.Close(), os.WriteFile(path, zipped.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"sites"}, {"sites", "--snapshot", "first"}, {"print"}, {"export", "--format", "perfetto", "-o", "-"}} {
		if output(t, exec.Command("tenure", append(args, path)...)) != output(t, exec.Command("tenure", append(args, version1)...)) {
			t.Errorf("%v differs", args)
		}
	}
}

func TestATimelineIsJSONWithEveryCollection(t *testing.T) {
	t.Parallel()
	var timeline struct{ TraceEvents []struct{ Cat string } }
	if err := json.Unmarshal([]byte(output(t, exec.Command("tenure", "export", "--format", "perfetto", "-o", "-", version1))), &timeline); err != nil {
		t.Fatal(err)
	}
	got := 0
	for _, event := range timeline.TraceEvents {
		if event.Cat == "collection" {
			got++
		}
	}
	if want := strings.Count(output(t, exec.Command("tenure", "print", "--kind", "collection", version1)), "\n"); got != want || want == 0 {
		t.Errorf("it has %d collections of %d", got, want)
	}
}

func TestPrintFollowsAnObjectThroughItsLife(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	output(t, tenureRun("--trace", trace, "--sample", "exact", "-e",
		"local s = ('x'):rep(984) collectgarbage() tenure.snapshot() s = nil collectgarbage()"))
	type record struct {
		Kind string
		ID   int
		Size int `json:"size_bytes"`
	}
	records := func(args ...string) (all []record) {
		for line := range strings.Lines(output(t, exec.Command("tenure", append([]string{"print", "--json", trace}, args...)...))) {
			var r record
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				t.Fatalf("%v: %s", err, line)
			}
			all = append(all, r)
		}
		return all
	}
	var life []string
	for _, r := range records() {
		if r.Kind == "object" && r.Size == 1000 {
			for _, event := range records("--object", fmt.Sprint(r.ID)) {
				life = append(life, event.Kind)
			}
		}
	}
	if got := strings.Join(life, " "); got != "allocation move object free" {
		t.Errorf("its life was %q", got)
	}
}

func TestTotalsSayWhatTheyLeaveOut(t *testing.T) {
	const fill = "function() local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(500) .. i end end"
	const refused, unplaced = "snapshot 1, taken at a refusal, held", "too many sites"
	for name, c := range map[string]struct{ limit, script, warning string }{
		"refused in a coroutine":   {"4M", "coroutine.wrap(" + fill + ")()", refused},
		"refused and raised again": {"4M", "assert(pcall(" + fill + "))", refused},
		"refused in a function":    {"4M", "(" + fill + ")()", ""},
		"very many lines":          {"256M", "load('return {' .. ('{},\\n'):rep(70000) .. '}')()\nkept = ('x'):rep(1 << 20)", unplaced},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trace := filepath.Join(t.TempDir(), "trace")
			_ = tenureRun("--max-heap", c.limit, "--sample", "exact", "--trace", trace, "-e", c.script).Run()
			for _, args := range [][]string{{"sites", "--json"}, {"export", "--format", "pprof", "-o", trace + ".pb.gz"}} {
				var warnings strings.Builder
				command := exec.Command("tenure", append(args, trace)...)
				command.Stderr = &warnings
				err := command.Run()
				if got := warnings.String(); err != nil || !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
					t.Errorf("%s: %v, with the warnings %q, want %q", args[0], err, got, c.warning)
				}
			}
		})
	}
}
