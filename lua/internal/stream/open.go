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
	f, err := watch.open(name, flag)
	if err != nil {
		return nil, err
	}
	f.isText = HasTextMode && !strings.HasSuffix(mode, "b")
	switch flag & (os.O_RDONLY | os.O_WRONLY | os.O_RDWR) {
	case os.O_RDONLY:
		f.writer = nil
	case os.O_WRONLY:
		if f.reader = nil; flag&os.O_APPEND != 0 {
			_, _ = f.seeker.Seek(0, io.SeekEnd) // Only to show the position: pipes cannot, and need not.
		}
	}
	return f, nil
}

// storedFile is a file that depends on no other process, and on no person.
type storedFile interface {
	io.ReadWriteSeeker
	io.ReaderAt
	io.Closer
}

func (w Watch) open(name string, flag int) (*File, error) {
	stored, err := openStored(name, flag)
	if err != nil {
		return nil, err
	} else if stored != nil {
		f := own(stored)
		if f.ownsBuffer = true; flag == os.O_RDONLY {
			f.readerAt = stored
		}
		return f, nil
	}
	file, err := w.openWaiting(name, flag)
	if err != nil {
		return nil, err
	}
	f := own(file)
	f.reader, f.writer = w.Reader(file), w.Writer(file)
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

func own(file storedFile) *File {
	return &File{reader: file, writer: file, seeker: file, closer: file}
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
