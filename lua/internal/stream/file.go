// Package stream is C's buffered files and child processes, for the io and os libraries.
//
// All data passes through a File's one buffer, so neither the system nor a host's reader or writer
// ever sees the caller's memory. Reads return pieces of that buffer, good until the File's next use.
// The caller copies each into the heap and burns fuel between them.
//
// A caller that parks before blocking can tell when to: ReadPiece and ReadLinePiece block only when
// Buffered is 0, and Put never does. Any other method may. Describe turns an error into Lua's message
// and number. A File serves one goroutine at a time, and is not flushed unless told.
//
// A Watch can end any wait for another process or a person, with ErrStopped. That loses nothing.
package stream

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"syscall"
)

// BufferSize is the Go memory that a File takes at its first read or write, until it is closed.
const BufferSize = 8 << 10

// Buffering says when written bytes leave the buffer.
type Buffering uint8

// The modes of setvbuf.
const (
	FullBuffering Buffering = iota
	LineBuffering
	NoBuffering
)

// File is an open stream.
type File struct {
	reader    io.Reader // nil unless open for reading
	writer    io.Writer // nil unless open for writing
	seeker    io.Seeker
	closer    io.Closer
	release   func() (Status, error) // takes the place of closer
	isProcess bool
	isText    bool
	buffering Buffering
	// ownsBuffer says that no reader or writer can hold on to it, so that it can serve another File.
	ownsBuffer bool
	placement

	// The buffer holds either unread input, at [next:end], or pending output, at [:pending].
	buffer             *[BufferSize]byte
	next, end, pending int
	// heldBack is 1 if a CR of a text file follows the unread input, and else 0.
	heldBack int
	// lateError came from the reader together with the buffered input.
	lateError error
	// returned is input that was given back. It comes before any more from the reader.
	returned []byte
}

// FromReader reads from r, and seeks with seeker unless that is nil. Closing the File leaves r open.
func FromReader(r io.Reader, seeker io.Seeker) *File { return &File{reader: r, seeker: seeker} }

// FromWriter writes to w, and seeks with seeker unless that is nil. Closing the File leaves w open.
func FromWriter(w io.Writer, seeker io.Seeker, buffering Buffering) *File {
	return &File{writer: w, seeker: seeker, buffering: buffering}
}

var buffers = sync.Pool{New: func() any { return new([BufferSize]byte) }}

func (f *File) storage() *[BufferSize]byte {
	if f.buffer == nil {
		f.buffer = buffers.Get().(*[BufferSize]byte)
	}
	return f.buffer
}

// Put buffers as much of data as it can without blocking. If mustFlush, call Flush, and then go on
// with data[n:] if any is left.
func (f *File) Put(data []byte) (n int, mustFlush bool, err error) {
	switch {
	case len(data) == 0:
		return 0, false, nil
	case f.writer == nil:
		return 0, false, syscall.EBADF
	case f.readAhead() > 0:
		return 0, true, nil
	}
	if f.isText {
		n = f.putText(data)
	} else {
		n = copy(f.storage()[f.pending:], data)
		f.pending += n
	}
	endsLine := f.buffering == LineBuffering && bytes.IndexByte(data[:n], '\n') >= 0
	return n, n < len(data) || endsLine || f.buffering == NoBuffering, nil
}

// Write is Put and Flush in a loop, for data that does not move.
func (f *File) Write(data []byte) (written int, err error) {
	for err == nil && written < len(data) {
		var n int
		var mustFlush bool
		if n, mustFlush, err = f.Put(data[written:]); mustFlush {
			err = f.Flush()
		}
		written += n
	}
	return written, err
}

// HasPending reports whether output waits in the buffer.
func (f *File) HasPending() bool { return f.pending > 0 }

// Flush writes the pending output, which is dropped on any error but ErrStopped. On a file open for
// update, it gives back the input that was read ahead.
func (f *File) Flush() error {
	if unread := f.readAhead(); unread > 0 && f.writer != nil {
		f.next, f.heldBack = f.end, 0
		_, err := f.seeker.Seek(-int64(unread), io.SeekCurrent)
		return err
	}
	if f.pending == 0 {
		return nil
	}
	output := f.buffer[:f.pending]
	n, err := f.writer.Write(output)
	if errors.Is(err, ErrStopped) {
		return err
	}
	if f.pending = 0; err == nil && n < len(output) {
		return io.ErrShortWrite
	}
	return err
}

// SetBuffering is setvbuf. The buffer's size never changes.
func (f *File) SetBuffering(buffering Buffering) error {
	f.buffering = buffering
	return f.Flush()
}

// IsProcess reports whether f came from Popen, so that Close has a Status to tell.
func (f *File) IsProcess() bool { return f.isProcess }

// Close flushes and releases f, and waits for its process if it has one. It does so on any error but
// ErrStopped, after which f must be closed again, or abandoned.
func (f *File) Close() (status Status, err error) {
	var flushErr error
	if f.pending > 0 {
		if flushErr = f.Flush(); errors.Is(flushErr, ErrStopped) {
			return status, flushErr
		}
	}
	if f.release != nil {
		if status, err = f.release(); errors.Is(err, ErrStopped) {
			return status, err
		}
	} else if f.closer != nil {
		err = f.closer.Close()
	}
	// A process that left its input unread still has a status.
	if err == nil && !f.isProcess {
		err = flushErr
	}
	if f.ownsBuffer && f.buffer != nil {
		buffers.Put(f.buffer)
	}
	*f = File{isProcess: f.isProcess}
	return status, err
}

// Abandon is Close without the pending output.
func (f *File) Abandon() {
	f.pending = 0
	_, _ = f.Close() // the caller has given up on f
}
