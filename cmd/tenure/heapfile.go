package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/stats"
)

// snapshotFlag picks a snapshot of a file. Empty means the one that best explains the run.
type snapshotFlag string

func (f *snapshotFlag) Type() string   { return "N" }
func (f *snapshotFlag) String() string { return string(*f) }

func (f *snapshotFlag) Set(text string) error {
	if n, err := strconv.Atoi(text); text == "" || err == nil && n < 1 {
		return errors.New("write a snapshot's number, from 1, its label, first or last")
	}
	*f = snapshotFlag(text)
	return nil
}

// in gives the snapshot's number, or 0 to leave the choice to the file.
func (f snapshotFlag) in(file *analyser.File) (int, error) {
	if n, err := strconv.Atoi(string(f)); err == nil || f == "" {
		return n, nil
	}
	for i := len(file.Snapshots); i > 0; i-- {
		if file.Snapshots[i-1].Label == string(f) {
			return i, nil
		}
	}
	switch strings.ToLower(string(f)) {
	case "first":
		return 1, nil
	case "last":
		return analyser.Last, nil
	}
	return 0, fmt.Errorf("%s: no snapshot has the label %q: 'tenure analyze --list' shows them", file.Name, string(f))
}

// Reading a trace leaves its names behind as garbage, which must not double the graph's memory.
const graphGCPercent = 10

// heapFiles opens traces and dumps for a command.
type heapFiles struct {
	header, reference int
	progress          *progress
}

func (h *heapFiles) addFlags(flags *pflag.FlagSet) {
	flags.IntVar(&h.header, "header-size", 0, "the `BYTES` of a JVM object's header: 8, 12 or 16 (default: inferred)")
	flags.IntVar(&h.reference, "reference-size", 0, "the `BYTES` of a JVM reference: 4 or 8 (default: inferred)")
}

func (h *heapFiles) open(ctx context.Context, path string) (*analyser.File, error) {
	switch {
	case h.header != 0 && h.header != 8 && h.header != 12 && h.header != 16:
		return nil, fmt.Errorf("--header-size is %d, and must be 8, 12 or 16", h.header)
	case h.reference != 0 && h.reference != 4 && h.reference != 8:
		return nil, fmt.Errorf("--reference-size is %d, and must be 4 or 8", h.reference)
	case h.progress == nil:
		h.progress = newProgress()
	}
	defer h.progress.erase()
	options := analyser.Options{Layout: hprof.Layout{Header: stats.Bytes(h.header), Reference: stats.Bytes(h.reference)}}
	options.Progress = h.progress.reporter()
	return analyser.Open(ctx, path, options)
}

// analyse explains a snapshot of an open file, and prints any warnings.
func (h *heapFiles) analyse(ctx context.Context, file *analyser.File, snapshot snapshotFlag) (*analyser.Result, error) {
	number, err := snapshot.in(file)
	if err != nil {
		return nil, err
	}
	if file.Format == analyser.FormatTrace {
		debug.SetGCPercent(graphGCPercent)
	}
	result, err := file.Analyse(ctx, number)
	h.progress.erase()
	if err == nil {
		warnOf(file, result.Origin)
	}
	return result, err
}

func warnOf(file *analyser.File, origin analyser.Origin) {
	for _, warning := range origin.Warnings {
		fmt.Fprintf(os.Stderr, "tenure: warning: %s: %s\n", file.Name, warning)
	}
}
