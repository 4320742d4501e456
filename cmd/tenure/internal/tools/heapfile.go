package tools

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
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

// heapFiles opens traces and dumps for a command.
type heapFiles struct {
	header, reference cli.CountFlag
	progress          *cli.Progress
}

func (h *heapFiles) addFlags(flags *pflag.FlagSet) {
	flags.Var(&h.header, "header-size", "the `BYTES` of a JVM object's header: 8, 12 or 16 (default: inferred)")
	flags.Var(&h.reference, "reference-size", "the `BYTES` of a JVM reference: 4 or 8 (default: inferred)")
}

// with opens a file for use, which gets the snapshot's number: 0 leaves the choice to the file.
func (h *heapFiles) with(ctx context.Context, path string, snapshot snapshotFlag, use func(file *analyser.File, number int) error) error {
	switch {
	case h.header != 0 && h.header != 8 && h.header != 12 && h.header != 16:
		return fmt.Errorf("--header-size is %d, and must be 8, 12 or 16", h.header)
	case h.reference != 0 && h.reference != 4 && h.reference != 8:
		return fmt.Errorf("--reference-size is %d, and must be 4 or 8", h.reference)
	case h.progress == nil:
		h.progress = cli.NewProgress()
	}
	defer h.progress.Erase()
	options := analyser.Options{Layout: hprof.Layout{Header: stats.Bytes(h.header), Reference: stats.Bytes(h.reference)}}
	options.Progress = h.progress.Reporter()
	file, err := analyser.Open(ctx, path, options)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	number, err := snapshot.in(file)
	if err != nil {
		return err
	}
	if file.Format == analyser.FormatTrace {
		cli.SaveMemoryForGraph()
	}
	return use(file, number)
}

// analyse explains a snapshot of a file, and prints any warnings.
func (h *heapFiles) analyse(ctx context.Context, path string, snapshot snapshotFlag) (result *analyser.Result, err error) {
	err = h.with(ctx, path, snapshot, func(file *analyser.File, number int) error {
		result, err = file.Analyse(ctx, number)
		return err
	})
	if err == nil {
		cli.Warn(path, result.Warnings)
	}
	return result, err
}
