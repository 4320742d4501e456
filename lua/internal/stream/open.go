package stream

import (
	"errors"
	"io"
	"os"
	"strings"
)

// ErrMode is a "bad argument" error about the mode of Open or Popen.
var ErrMode = errors.New("invalid mode")

// Open is fopen. The mode is r, w or a, then an optional +, then any number of b, without
// which a file is text where the system HasTextMode.
func Open(name, mode string, watch Watch) (*File, error) {
	flag, ok := openFlag(strings.TrimRight(mode, "b"))
	if !ok {
		return nil, ErrMode
	}
	file, waits, err := watch.openFile(name, flag)
	if err != nil {
		return nil, err
	}
	f := own(file)
	if f.isText = HasTextMode && !strings.HasSuffix(mode, "b"); waits {
		f.reader, f.writer = watch.Reader(file), watch.Writer(file)
	}
	switch f.ownsBuffer = !waits; flag & (os.O_RDONLY | os.O_WRONLY | os.O_RDWR) {
	case os.O_RDONLY:
		if f.writer = nil; !waits {
			f.readerAt = file
		}
	case os.O_WRONLY:
		if f.reader = nil; flag&os.O_APPEND != 0 {
			_, _ = file.Seek(0, io.SeekEnd) // Only to show the position: pipes cannot, and need not.
		}
	}
	return f, nil
}

func openFlag(mode string) (flag int, ok bool) {
	mode, update := strings.CutSuffix(mode, "+")
	access := os.O_WRONLY
	switch mode {
	case "r":
		access = os.O_RDONLY
	case "w":
		flag = os.O_CREATE | os.O_TRUNC
	case "a":
		flag = os.O_CREATE | os.O_APPEND
	default:
		return 0, false
	}
	if update {
		access = os.O_RDWR
	}
	return flag | access, true
}

func own(file *os.File) *File {
	return &File{reader: file, writer: file, seeker: file, release: func() (Status, error) { return Status{}, file.Close() }}
}

// Temporary is tmpfile: a file open for update that is gone once closed.
func Temporary() (*File, error) {
	file, err := os.CreateTemp("", "lua_")
	if err != nil {
		return nil, err
	}
	f := own(file)
	if os.Remove(file.Name()) != nil { // Windows removes no open file.
		f.release = func() (Status, error) { return Status{}, errors.Join(file.Close(), os.Remove(file.Name())) }
	}
	return f, nil
}

// TemporaryName is os.tmpname: it creates an empty file and returns its name.
func TemporaryName() (string, error) {
	file, err := os.CreateTemp("", "lua_")
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}
