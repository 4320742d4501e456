package lua

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// The host's streams and marshalers run in the middle of the machine's work, which a panic must not
// unwind. An *os.File or an *io.PipeWriter needs no guard, and the library treats it specially.

// safely gives the error or the panic of the host's code.
func safely(f func() error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = errorForPanic(panicked)
		}
	}()
	return f()
}

// usable gives err, or else the panic of its methods, as when it is a nil pointer.
func usable(err error) error {
	return safely(func() error {
		_, _ = err.Error(), errors.Is(err, errors.ErrUnsupported)
		return err
	})
}

func safelyCount(f func([]byte) (int, error), p []byte) (n int, err error) {
	err = safely(func() (err error) { n, err = f(p); return err })
	return min(max(n, 0), len(p)), err
}

type guardedWriter struct{ w io.Writer }

func (g guardedWriter) Write(p []byte) (int, error) { return safelyCount(g.w.Write, p) }

func guardWriter(w io.Writer) io.Writer {
	_, isFile := w.(*os.File)
	if pipe, _ := w.(*io.PipeWriter); isFile || pipe != nil || w == nil {
		return w
	}
	return guardedWriter{w}
}

// guardReport drops a panic in report: the call has the error that was being reported.
func guardReport(report func(error)) func(error) {
	if report == nil {
		return nil
	}
	return func(err error) { _ = safely(func() error { report(err); return nil }) }
}

type guardedReader struct{ r io.Reader }

func (g guardedReader) Read(p []byte) (int, error) { return safelyCount(g.r.Read, p) }

func guardReader(r io.Reader) io.Reader {
	if _, isFile := r.(*os.File); isFile || r == nil {
		return r
	}
	return guardedReader{r}
}

type guardedFS struct{ files fs.FS }

func (g guardedFS) Open(name string) (fs.File, error) {
	var file fs.File
	if err := safely(func() (err error) { file, err = g.files.Open(name); return err }); err != nil {
		return nil, err
	}
	return guardedFile{file}, nil
}

func guardFS(files fs.FS) fs.FS {
	if files == nil {
		return nil
	}
	return guardedFS{files}
}

type guardedFile struct{ file fs.File }

func (g guardedFile) Read(p []byte) (int, error) { return safelyCount(g.file.Read, p) }
func (g guardedFile) Close() error               { return safely(g.file.Close) }

func (g guardedFile) Stat() (info fs.FileInfo, err error) {
	err = safely(func() (err error) { info, err = g.file.Stat(); return err })
	return info, err
}
