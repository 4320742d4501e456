package outfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// Patience is how long a run that was stopped waits for the reader of one of the command's outputs.
const Patience = 250 * time.Millisecond

var errNotRead = errors.New("nothing is reading it")

// Abandonable calls f, but leaves it behind if it has not returned a while after ctx has ended.
func Abandonable[T any](ctx context.Context, while time.Duration, f func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := f()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
	}
	select {
	case o := <-done:
		return o.result, o.err
	case <-time.After(while):
		return result, errNotRead
	}
}

// outlet is a pipe or a device that the command writes, and that cannot keep a stopped run from ending.
type outlet struct {
	run     context.Context
	file    *os.File
	onError func(error)
	isStuck atomic.Bool
}

func NewOutlet(run context.Context, file *os.File, onError func(error)) io.Writer {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file
	}
	return &outlet{run: run, file: file, onError: onError}
}

func (o *outlet) Write(p []byte) (int, error) {
	if o.isStuck.Load() {
		return 0, errNotRead
	}
	data := bytes.Clone(p) // the write may outlast this call
	n, err := Abandonable(o.run, Patience, func() (int, error) { return o.file.Write(data) })
	if errors.Is(err, errNotRead) {
		o.isStuck.Store(true)
	} else if err != nil && o.onError != nil {
		o.onError(err)
	}
	return n, err
}
