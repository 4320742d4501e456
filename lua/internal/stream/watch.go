package stream

import (
	"io"
	"io/fs"
	"os"
)

// canWait reports whether a file of this type depends on another process or on a person.
func canWait(mode fs.FileMode) bool {
	return mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) != 0
}

// waitingMode gives the mode of a file that can wait.
func waitingMode(file *os.File) (mode fs.FileMode, ok bool) {
	info, err := file.Stat()
	if err != nil {
		return 0, false
	}
	return info.Mode(), canWait(info.Mode())
}

// Reader gives r with waits that end when w says so.
func (w Watch) Reader(r io.Reader) io.Reader {
	file, isFile := r.(*os.File)
	if !isFile {
		return &stoppableReader{source: r, watch: w}
	}
	if _, waits := waitingMode(file); !waits {
		return file
	}
	return w.fileReader(file)
}

// Writer gives target with waits that end when w says so, if it is a file or a pipe. Any other writer
// may not be safe to leave in the middle of a write.
func (w Watch) Writer(target io.Writer) io.Writer {
	switch target := target.(type) {
	case *io.PipeWriter:
		return &stoppableWriter{target: target, watch: w}
	case *os.File:
		if mode, waits := waitingMode(target); waits {
			return w.fileWriter(target, mode)
		}
	}
	return target
}

const newFileMode = 0o666

// openWaiting is os.OpenFile, which for a named pipe waits for the other end.
func (w Watch) openWaiting(name string, flag int) (*os.File, error) {
	var (
		file *os.File
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		file, err = os.OpenFile(name, flag, newFileMode)
	}()
	if w.await(done, Interrupt) == nil {
		return file, err
	}
	go func() {
		if <-done; err == nil {
			_ = file.Close() // it was never used
		}
	}()
	return nil, ErrStopped
}
