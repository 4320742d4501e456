package tools

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/trace"
)

// readTrace gives each record of a file to sink, in one pass. A cut is only a warning.
func readTrace(path string, sink trace.Sink) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return warnIfCut(copyTrace(file, sink))
}

// readTotals adds up the sites of a file, with what is live at a snapshot, or else at the last.
func readTotals(ctx context.Context, path string, snapshot snapshotFlag) (*export.Totals, error) {
	var totals export.Totals
	if snapshot != "" {
		var err error
		if totals.LiveAt, err = wholeSnapshot(ctx, path, snapshot); err != nil {
			return nil, err
		}
	}
	if err := readTrace(path, &totals); err != nil {
		return nil, err
	}
	cli.Warn(path, totals.Warnings())
	return &totals, nil
}

// wholeSnapshot gives the number of a snapshot that is not cut.
func wholeSnapshot(ctx context.Context, path string, snapshot snapshotFlag) (number int, err error) {
	err = new(heapFiles).with(ctx, path, snapshot, func(file *analyser.File, wanted int) error {
		s, err := file.Find(wanted)
		if err == nil && s.Cut {
			err = fmt.Errorf("%s: snapshot %d is cut short: pick another, or leave out --snapshot", path, s.Number)
		}
		number = s.Number
		return err
	})
	return number, err
}

func copyTrace(file *os.File, sink trace.Sink) error {
	err := decodeTrace(bufio.NewReader(file), sink)
	if _, hasPath := errors.AsType[*fs.PathError](err); err == nil || hasPath {
		return err
	}
	return fmt.Errorf("%s: %w", file.Name(), err)
}

func decodeTrace(file *bufio.Reader, sink trace.Sink) (err error) {
	var in io.Reader = file
	if start, _ := file.Peek(len(analyser.GzipMagic)); string(start) == analyser.GzipMagic {
		if in, err = gzip.NewReader(file); err != nil {
			return fmt.Errorf("its gzip header: %w", err)
		}
	}
	reader, err := trace.NewReader(in)
	if err != nil {
		return err
	}
	return reader.Copy(sink)
}

func warnIfCut(err error) error {
	if errors.Is(err, trace.ErrCut) {
		cli.Complain(fmt.Errorf("warning: %w; what came before is used", err))
		return nil
	}
	return err
}
