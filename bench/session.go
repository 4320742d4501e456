package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// session builds and runs the contestants of one suite.
type session struct {
	options
	dir string
}

// contestant is a command, and the samples of its runs.
type contestant struct {
	name    string
	command []string
	dir     string
	env     []string // added to the driver's
	// want, if it is not empty, is what the command must print, without surrounding space.
	want string

	samples []sample
}

// sample is one run.
type sample struct {
	cpu, wall time.Duration
	peakRSS   int64 // bytes
	output    string
	pauses    []time.Duration
}

// build compiles a Go command without PGO, and gives its path. pkg is relative to the directory of
// its module, such as "." or "..".
func (s *session) build(module, pkg string) (string, error) {
	return buildAs(filepath.Join(s.dir, path.Base(pkg)+".exe"), module, pkg)
}

func buildAs(binary, module, pkg string) (string, error) {
	cmd := exec.Command("go", "build", "-pgo=off", "-o", binary, pkg)
	cmd.Dir = module
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s (run this in bench/): %w\n%s", pkg, err, out)
	}
	return binary, nil
}

// pauseFile is where a contestant may write its pauses, in nanoseconds, one a line.
func (s *session) pauseFile() string { return filepath.Join(s.dir, "pauses") }

// race runs the contestants in turn, each round starting with another, and prints their medians.
func (s *session) race(contestants ...*contestant) error {
	for round := range s.rounds {
		for i := range contestants {
			c := contestants[(round+i)%len(contestants)]
			run, err := s.runOnce(c)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.samples = append(c.samples, run)
		}
	}
	return printTable(contestants)
}

func (s *session) runOnce(c *contestant) (sample, error) {
	var stderr bytes.Buffer
	// A process inherits its parent's peak RSS, so the parent must be a small one.
	rssFile := filepath.Join(s.dir, "rss")
	cmd := exec.Command("time", append([]string{"--format=%M", "--output=" + rssFile}, c.command...)...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	cmd.Env = append(cmd.Environ(), c.env...)
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return sample{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	state := cmd.ProcessState
	run := sample{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), output: strings.TrimSpace(string(out))}
	if c.want != "" && run.output != c.want {
		return run, fmt.Errorf("it printed %q in place of %q", run.output, c.want)
	}
	if run.peakRSS, err = readPeakRSS(rssFile); err != nil {
		return run, fmt.Errorf("its peak RSS, from GNU time: %w", err)
	}
	run.pauses, err = s.takePauses()
	return run, err
}

func readPeakRSS(file string) (int64, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	kib, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return kib << 10, err
}

func (s *session) takePauses() (pauses []time.Duration, err error) {
	text, err := os.ReadFile(s.pauseFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for line := range strings.FieldsSeq(string(text)) {
		n, err := strconv.ParseInt(line, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("its pauses: %w", err)
		}
		pauses = append(pauses, time.Duration(n))
	}
	return pauses, os.Remove(s.pauseFile())
}
