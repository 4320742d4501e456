//go:build unix

package stream

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// poller asks whether a descriptor is ready. It never changes the descriptor's mode or its
// deadlines, which belong to the host and to the other processes that share it.
type poller struct {
	fds     [1]unix.PollFd
	timeout time.Duration
	isReady bool
	use     func(func(uintptr) bool) error // RawConn's Read or Write, which heed deadlines and Close
	ask     func(uintptr) bool
}

func newPoller(file *os.File, events int16) *poller {
	conn, _ := file.SyscallConn() // it fails only for a nil file
	p := &poller{use: conn.Read}
	if events == unix.POLLOUT {
		p.use = conn.Write
	}
	p.ask = func(fd uintptr) bool {
		p.fds[0] = unix.PollFd{Fd: int32(fd), Events: events}
		n, err := unix.Poll(p.fds[:], int(p.timeout.Milliseconds()))
		p.isReady = n > 0 || err != nil && !errors.Is(err, syscall.EINTR)
		return true
	}
	return p
}

// ready also reports true for an error, which the read or the write will then name.
func (p *poller) ready(timeout time.Duration) bool {
	p.timeout = timeout
	return p.use(p.ask) != nil || p.isReady
}

// polledReader reads only once there is input. So a read that was stopped takes nothing from whoever
// reads the file next: the host, another state, or a child.
type polledReader struct {
	file  *os.File
	input *poller
	watch Watch
}

func (w Watch) fileReader(file *os.File) io.Reader {
	return &polledReader{file, newPoller(file, unix.POLLIN), w}
}

func (r *polledReader) Read(p []byte) (int, error) {
	for {
		isReady := r.input.ready(glance)
		if stop := r.watch(); stop >= Interrupt || stop == Pause && !isReady {
			return 0, ErrStopped
		} else if isReady {
			return r.file.Read(p)
		}
	}
}

// polledWriter writes to a pipe or a socket, which takes PIPE_BUF bytes at once if it polls as writable.
// Like a stoppableWriter, it must be given the same bytes again after ErrStopped.
type polledWriter struct {
	file  *os.File
	room  *poller
	watch Watch
	sent  int
	// mustPoll is set where a write cannot be told not to wait. Polling first doubles the cost of a print.
	mustPoll bool
}

func (w Watch) fileWriter(file *os.File, mode fs.FileMode) io.Writer {
	switch {
	case mode&fs.ModeCharDevice == 0:
		return &polledWriter{file: file, room: newPoller(file, unix.POLLOUT), watch: w}
	case isNullDevice(file):
		return file
	}
	return &stoppableWriter{target: file, watch: w} // a terminal that polls as writable promises nothing
}

func (w *polledWriter) Write(p []byte) (n int, err error) {
	pipeBuf := 512
	if runtime.GOOS == "linux" {
		pipeBuf = 4096
	}
	if !w.mustPoll {
		w.sent += w.writeWhatFits(p[w.sent:])
	}
	for w.sent < len(p) && err == nil {
		if w.room.ready(glance) {
			n, err = w.file.Write(p[w.sent:min(w.sent+pipeBuf, len(p))])
			w.sent += n
		} else if w.watch() >= Interrupt {
			return 0, ErrStopped
		}
	}
	n, w.sent = w.sent, 0
	return n, err
}

// writeWhatFits leaves any error for the ordinary write to meet.
func (w *polledWriter) writeWhatFits(p []byte) (n int) {
	_ = w.room.use(func(fd uintptr) bool {
		var err error
		n, err = writeWithoutWaiting(int(fd), p)
		w.mustPoll = err != nil && !errors.Is(err, syscall.EAGAIN)
		return true
	})
	return max(n, 0)
}

func isNullDevice(file *os.File) bool {
	info, err := file.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && os.SameFile(info, null)
}
