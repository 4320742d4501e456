package main

import (
	"context"
	"io"
)

func (f *exportFlags) hprof(ctx context.Context, path string) error {
	var files heapFiles
	file, err := files.open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	number, err := f.snapshot.in(file)
	if err != nil {
		return err
	}
	return f.save(func(w io.Writer) error {
		origin, err := file.ExportHPROF(ctx, w, number)
		if files.progress.erase(); err == nil {
			warnOf(file, origin)
		}
		return err
	})
}
