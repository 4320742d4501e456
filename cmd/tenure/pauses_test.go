package main

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cycling keeps about 25 MiB of old data, and replaces it several times.
const cycling = `local ring = {} for i = 1, 250000 do ring[i % 25000 + 1] = {("x"):rep(1000)} end`

func TestTheInstrumentsAgreeOnARunWithCycles(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	file := filepath.Join(t.TempDir(), "trace")
	run := tenureRun("--gc-log", "--stats-json", "-", "--trace", file, "-e", cycling)
	run.Stderr = &log
	text, err := run.Output()
	var d struct {
		Collections map[string]int64
		Phases      map[string]time.Duration
		PauseTotal  time.Duration `json:"pause_total_ns"`
		Cycles      struct{ Finished int64 }
	}
	if err := errors.Join(err, json.Unmarshal(text, &d)); err != nil {
		t.Fatal(err, &log)
	}
	var pauses int64
	for _, n := range d.Collections {
		pauses += n
	}
	var phases time.Duration
	for _, length := range d.Phases {
		phases += length
	}
	if d.Cycles.Finished == 0 || d.Collections["slice"] <= d.Cycles.Finished || phases != d.PauseTotal {
		t.Fatalf("phases of %v in the statistics:\n%s", phases, text)
	}

	timeline := output(t, exec.Command("tenure", "export", "--format", "perfetto", "-o", "-", file))
	records := output(t, exec.Command("tenure", "print", "--kind", "collection", file))
	for _, c := range []struct {
		in, text, mark string
		want           int64
	}{
		{"log", log.String(), "\n", pauses},
		{"log", log.String(), " finished after ", d.Cycles.Finished},
		{"trace", records, "\n", pauses},
		{"trace", records, "operation=slice", d.Collections["slice"]},
		{"timeline", timeline, `"cat":"collection"`, pauses},
		{"timeline", timeline, `"state":"finished"`, d.Cycles.Finished},
		{"timeline", timeline, "unexplained", 0},
	} {
		if n := strings.Count(c.text, c.mark); int64(n) != c.want {
			t.Errorf("the %s has %q %d times, want %d", c.in, c.mark, n, c.want)
		}
	}
}
