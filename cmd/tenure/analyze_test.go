package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tenure/tenure/internal/jvm"
)

// plantedLeak is a script with a line marked LEAK, and the text after HOLDER: that its path must have.
type plantedLeak struct{ name, source, holder, location string }

func readPlantedLeak(t *testing.T, path string) plantedLeak {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	l := plantedLeak{name: filepath.Base(path), source: string(data)}
	before, _, _ := strings.Cut(l.source, "-- LEAK")
	l.holder = regexp.MustCompile(`HOLDER: ([^\r\n]+)`).FindStringSubmatch(l.source)[1]
	l.location = fmt.Sprint(l.name, ":", strings.Count(before, "\n")+1)
	return l
}

// record runs source with a trace, which it gives the path of.
func (l plantedLeak) record(t *testing.T, source, limit string, isRefused bool) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, l.name), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	run := tenureRun("--max-heap", limit, "--trace", "leak.trace", "--explain", l.name)
	run.Dir = dir
	out, err := run.CombinedOutput()
	_, explanation, _ := strings.Cut(string(out), "was reachable")
	if lines := strings.Split(explanation, "\n"); (err != nil) != isRefused || len(lines) < 2 || !strings.HasSuffix(lines[1], " at "+l.location) {
		t.Errorf("run --explain: %v\n%s", err, out)
	}
	return filepath.Join(dir, "leak.trace")
}

type analysisDocument struct {
	Bytes    int64
	Snapshot struct{ Reason string }
	Suspects []struct {
		RetainedBytes  int64 `json:"retained_bytes"`
		Path, Location string
		AlsoHeldBy     string `json:"also_held_by"`
	}
}

func analysisOf(t *testing.T, path string) (d analysisDocument) {
	if err := json.Unmarshal([]byte(output(t, exec.Command("tenure", "analyze", "--json", path))), &d); err != nil || len(d.Suspects) == 0 {
		t.Fatalf("%+v: %v", d, err)
	}
	return d
}

// isHeldThrough wants the holder in path. Two equal holders, "a and b", must both be named, in either order.
func (l plantedLeak) isHeldThrough(path, also string) bool {
	a, b, areTwo := strings.Cut(l.holder, " and ")
	if !areTwo {
		return strings.Contains(path, a)
	}
	return strings.Contains(path, a) && strings.Contains(also, b) || strings.Contains(path, b) && strings.Contains(also, a)
}

func (l plantedLeak) expectFound(t *testing.T, path, reason string) {
	d := analysisOf(t, path)
	if s := d.Suspects[0]; s.Location != l.location || !l.isHeldThrough(s.Path, s.AlsoHeldBy) || 2*s.RetainedBytes < d.Bytes || d.Snapshot.Reason != reason {
		t.Errorf("got %+v\nwant %s through %s at the %s", d, l.location, l.holder, reason)
	}
}

func TestTheFirstSuspectIsThePlantedLeak(t *testing.T) {
	paths, _ := filepath.Glob("testdata/leaks/*.lua")
	more, _ := filepath.Glob("testdata/holders/*.lua")
	if len(paths) == 0 || len(more) == 0 {
		t.Fatal("there are no scripts")
	}
	if emulator != "" { // where each takes half a minute
		paths, more = paths[:1], more[:1]
	}
	const hugeRequest = `assert(not pcall(string.rep, "x", 1 << 30)) `
	for i, path := range append(paths, more...) {
		l := readPlantedLeak(t, path)
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			l.expectFound(t, l.record(t, l.source, "256M", false), "exit")
			l.expectFound(t, l.record(t, l.source, "8M", true), "refusal")
			if i < len(paths) {
				l.expectFound(t, l.record(t, hugeRequest+l.source, "256M", false), "exit")
				unwound := hugeRequest + "assert(not pcall(function() " + l.source + "\nend)) app, subscribe = nil collectgarbage()"
				l.expectFound(t, l.record(t, unwound, "8M", false), "refusal")
			}
		})
	}
}

func TestVisualVMFindsTheLeakInAnExport(t *testing.T) {
	t.Parallel()
	l := readPlantedLeak(t, "testdata/leaks/listeners.lua")
	trace := l.record(t, l.source, "8M", true)
	dump := filepath.Join(t.TempDir(), "leak.hprof")
	output(t, exec.Command("tenure", "export", "--format", "hprof", "-o", dump, trace))
	original, again := analysisOf(t, trace), analysisOf(t, dump)
	if s := again.Suspects[0]; s.Location != l.location || !strings.Contains(s.Path, l.holder) {
		t.Errorf("read back, the export has %+v", s)
	}
	if again.Bytes < original.Bytes || again.Bytes > original.Bytes*101/100 {
		t.Errorf("the export has %d bytes of %d", again.Bytes, original.Bytes)
	}

	// The leak's holders retain as much as it does, and so come first.
	leak, rows := original.Suspects[0].RetainedBytes, jvm.Oracle(t, dump, "retained")["retained"]
	var holders []string
	for _, row := range rows {
		if retained, _ := strconv.ParseInt(row[3], 10, 64); retained > leak*9/10 && retained < leak*11/10 {
			holders = append(holders, row[1])
		} else {
			break
		}
	}
	if !strings.Contains(strings.Join(holders, " "), "tenure.table") {
		t.Errorf("the leak has %d bytes, and the largest retainers are %v", leak, rows)
	}
}
