package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/trace"
)

// readTrace gives each record of a file to sink. A cut is only a warning.
func readTrace(path string, sink trace.Sink) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return warnIfCut(copyTrace(file, sink))
}

// readTotals adds up the sites of a file.
func readTotals(path string) (*export.Totals, error) {
	var totals export.Totals
	if err := readTrace(path, &totals); err != nil {
		return nil, err
	}
	for _, warning := range totals.Warnings() {
		complain(fmt.Errorf("warning: %s: %s", path, warning))
	}
	return &totals, nil
}

func copyTrace(file *os.File, sink trace.Sink) error {
	reader, err := trace.NewReader(bufio.NewReader(file))
	if err == nil {
		err = reader.Copy(sink)
	}
	if _, hasPath := errors.AsType[*fs.PathError](err); err == nil || hasPath {
		return err
	}
	return fmt.Errorf("%s: %w", file.Name(), err)
}

func rewind(file *os.File) error {
	_, err := file.Seek(0, io.SeekStart)
	return err
}

func warnIfCut(err error) error {
	if errors.Is(err, trace.ErrCut) {
		complain(fmt.Errorf("warning: %w; what came before is used", err))
		return nil
	}
	return err
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}
