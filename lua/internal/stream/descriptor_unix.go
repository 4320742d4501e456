//go:build unix

package stream

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"syscall"
)

// descriptor is an open file that never waits. An os.File would cost more than the calls that open it, read a
// line and close it. The methods keep d alive, since its finalizer closes a file whose state was never closed.
type descriptor struct {
	fd int        // -1 while it is in the pool
	_  [2]uintptr // a smaller object could share its block, and so its finalizer's time, with others
}

var descriptors = sync.Pool{New: func() any {
	d := &descriptor{fd: -1}
	runtime.SetFinalizer(d, func(d *descriptor) {
		if d.fd >= 0 {
			_ = syscall.Close(d.fd) // nobody is left to tell
		}
	})
	return d
}}

// retrying repeats a call that a signal has interrupted, and gives 0 with any error.
func retrying(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil {
			return n, nil
		} else if !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
	}
}

// openStored opens a file that never waits, and gives nil for any other.
func openStored(name string, flag int) (storedFile, error) {
	var info syscall.Stat_t
	if _, err := retrying(func() (int, error) { return 0, syscall.Stat(name, &info) }); err == nil {
		switch info.Mode & syscall.S_IFMT {
		case syscall.S_IFIFO, syscall.S_IFSOCK, syscall.S_IFCHR:
			return nil, nil
		}
	}
	fd, err := retrying(func() (int, error) { return syscall.Open(name, flag|syscall.O_CLOEXEC, newFileMode) })
	if err != nil {
		return nil, err
	}
	d := descriptors.Get().(*descriptor)
	d.fd = fd
	return d, nil
}

func (d *descriptor) read(call func() (int, error)) (int, error) {
	n, err := retrying(call)
	if runtime.KeepAlive(d); n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (d *descriptor) Read(room []byte) (int, error) {
	return d.read(func() (int, error) { return syscall.Read(d.fd, room) })
}

func (d *descriptor) ReadAt(room []byte, offset int64) (n int, err error) {
	for n < len(room) && err == nil {
		var more int
		more, err = d.read(func() (int, error) { return syscall.Pread(d.fd, room[n:], offset+int64(n)) })
		n += more
	}
	return n, err
}

func (d *descriptor) Write(data []byte) (n int, err error) {
	for n < len(data) && err == nil {
		var more int
		if more, err = retrying(func() (int, error) { return syscall.Write(d.fd, data[n:]) }); more == 0 && err == nil {
			err = io.ErrShortWrite
		}
		n += more
	}
	runtime.KeepAlive(d)
	return n, err
}

func (d *descriptor) Seek(offset int64, whence int) (int64, error) {
	defer runtime.KeepAlive(d)
	return syscall.Seek(d.fd, offset, whence)
}

// Close is the last use of d.
func (d *descriptor) Close() error {
	err := syscall.Close(d.fd)
	d.fd = -1
	descriptors.Put(d)
	return err
}
