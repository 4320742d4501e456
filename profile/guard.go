package profile

import (
	"fmt"
	"io"

	"github.com/tenure/tenure/trace"
)

// guard runs the host's code, and turns its panic into an error: one must not unwind through a collection.
func guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return f()
}

type guardedSink struct{ sink trace.Sink }

func (g guardedSink) Write(r trace.Record) error {
	return guard(func() error { return g.sink.Write(r) })
}

type guardedWriter struct{ writer io.Writer }

func (g guardedWriter) Write(b []byte) (n int, err error) {
	err = guard(func() (err error) {
		n, err = g.writer.Write(b)
		return err
	})
	return n, err
}
