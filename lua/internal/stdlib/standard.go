package stdlib

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// standardStream is the Go value of a standard file, which each state resolves through its Env.
type standardStream uint8

const (
	stdin standardStream = iota
	stdout
	stderr
	standardCount
)

func standardFile(s *vm.State, which standardStream) *file {
	e := EnvOf(s)
	if e.standard[which] == nil {
		f := e.openStandard(which, isGranted(s, GrantFiles))
		f.SetText(stream.HasTextMode && e.isSystemFile(which))
		e.standard[which] = &file{stream: f, follows: which != stdout}
	}
	return e.standard[which]
}

// isSystemFile is false of a reader or a writer of the host's own, whose bytes are the script's on any system.
func (e *Env) isSystemFile(which standardStream) bool {
	_, isFile := [standardCount]any{e.Stdin, e.Stdout, e.Stderr}[which].(*os.File)
	return isFile
}

func (e *Env) openStandard(which standardStream, maySeek bool) *stream.File {
	var seeker io.Seeker
	if which == stdin {
		if e.Stdin == nil {
			return stream.FromReader(strings.NewReader(""), nil)
		} else if maySeek {
			seeker, _ = e.Stdin.(io.Seeker)
		}
		return stream.FromReader(stream.Watch(e.stop).Reader(e.Stdin), seeker)
	}
	w, buffering := e.Stdout, stream.FullBuffering
	if which == stderr {
		w, buffering = e.Stderr, stream.NoBuffering
	} else if isDevice(w) {
		buffering = stream.LineBuffering
	}
	if w == nil {
		return stream.FromWriter(io.Discard, nil, buffering)
	} else if maySeek {
		seeker, _ = w.(io.Seeker)
	}
	if w = stream.Watch(e.stop).Writer(w); e.OnOutputError != nil {
		w = reportingWriter{w, e.OnOutputError}
	}
	return stream.FromWriter(w, seeker, buffering)
}

func isDevice(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}

type reportingWriter struct {
	target io.Writer
	report func(error)
}

func (w reportingWriter) Write(p []byte) (int, error) {
	n, err := w.target.Write(p)
	if err != nil && !errors.Is(err, stream.ErrStopped) {
		w.report(err)
	}
	return n, err
}
