package stdlib

import (
	"errors"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// file is the Go value of a file that a script opened.
type file struct {
	stream *stream.File // nil once it is closed
	// follows is set on Stdin and Stderr: Stdout is flushed before they block, to keep the order.
	follows bool
	// held is the charge for input that a stopped read gave back.
	held stats.Bytes
	// filledAt is the Env's systemCalls after the last read. Any later one may have changed the file.
	filledAt uint64
	// chosen is one more than the Buffering that setvbuf has set, or 0.
	chosen uint8
	index  int // in the Env's files, while it is open
}

const (
	fileMetaKey = "FILE*"
	fileCharge  = 384 // the Go memory of a file without its buffer
)

// fileOf gives the file that v stands for, which may be closed, or nil.
func fileOf(s *vm.State, v vm.Value) *file {
	switch host := s.HostOf(v).(type) {
	case *file:
		return host
	case standardStream:
		return standardFile(s, host)
	}
	return nil
}

func checkAnyFile(s *vm.State, i vm.Slot) *file {
	f := fileOf(s, s.Get(i))
	if f == nil {
		s.ArgTypeError(i, fileMetaKey)
	}
	return f
}

// checkFile gives the first argument, which must be an open file.
func checkFile(s *vm.State) *file {
	f := checkAnyFile(s, 1)
	if f.stream == nil {
		s.Errorf("attempt to use a closed file")
	}
	return f
}

// May collect.
func pushHandle(s *vm.State, host any) vm.Slot {
	handle := push(s, s.NewUserdata(host, fileCharge, 0))
	if meta := s.Tables().RawGetField(s.Registry(), fileMetaKey); s.IsTable(meta) {
		s.SetMetatable(s.Get(handle), meta)
	}
	return handle
}

// pushOpened pushes a handle, and then opens its file: nothing can fail between that and the
// script's owning it. May collect.
func pushOpened(s *vm.State, open func() (*stream.File, error)) error {
	e, f := EnvOf(s), &file{}
	pushHandle(s, f)
	s.Charge(stream.BufferSize)
	err := tryAcquire(s, func() (err error) {
		if f.stream, err = open(); err != nil {
			return err
		}
		f.index, e.files = len(e.files), append(e.files, f)
		return nil
	})
	if err != nil {
		s.Uncharge(stream.BufferSize)
	}
	return heed(s, err)
}

// May collect.
func (f *file) flush(s *vm.State) error { return f.block(s, f.stream.Flush) }

// close closes a file that a script opened. May collect.
func (f *file) close(s *vm.State) (status stream.Status, err error) {
	e := EnvOf(s)
	err = tryBlock(s, func() (err error) {
		if status, err = f.stream.Close(); !errors.Is(err, stream.ErrStopped) {
			f.stream = nil
			e.forget(f)
		}
		return err
	})
	if f.stream == nil {
		s.DropCharge(stream.BufferSize + f.held)
	}
	return status, heed(s, err)
}

func (e *Env) forget(f *file) {
	last := len(e.files) - 1
	e.files[f.index], e.files[last].index = e.files[last], f.index
	e.files[last], e.files = nil, e.files[:last]
}

// closeForGood closes a file of a state that is closing, even if the wait for that is stopped.
func (f *file) closeForGood() error {
	_, err := f.stream.Close()
	if errors.Is(err, stream.ErrStopped) {
		f.stream.Abandon()
	}
	f.stream = nil
	return err
}

// checkStillOpen follows an allocation, in which a finalizer may have closed the file.
func (f *file) checkStillOpen(s *vm.State) {
	if f.stream == nil {
		s.Errorf("attempt to use a closed file")
	}
}

// write writes what data lends, which it asks for again after each wait. May collect.
func (f *file) write(s *vm.State, data func() []byte) error {
	f.checkStillOpen(s)
	for at := 0; at < len(data()); {
		n, mustFlush, err := f.stream.Put(data()[at:])
		if at += n; mustFlush {
			err = f.flush(s)
		}
		if err != nil {
			return err
		}
		s.Burn(1 + n/32)
	}
	return nil
}

// writeText writes a short text that is not lent from the heap. May collect.
func (f *file) writeText(s *vm.State, text string) error {
	data := append(scratchOf(s).text[:0], text...)
	return f.write(s, func() []byte { return data })
}

// writeSlot writes a string or a number. May collect.
func (f *file) writeSlot(s *vm.State, i vm.Slot) error {
	if s.Type(s.Get(i)) == vm.TypeNumber {
		data := s.AppendNumber(scratchOf(s).text[:0], s.Get(i))
		return f.write(s, func() []byte { return data })
	}
	s.CheckString(i)
	return f.write(s, func() []byte { return textAt(s, i) })
}

// maxHostString is more than any system takes as a name or as a command.
const maxHostString = 128 << 10

// hostString copies a string argument for the system. May collect.
func hostString(s *vm.State, i vm.Slot) string {
	text := checkText(s, i)
	if len(text) > maxHostString {
		s.ArgError(i, "string too long for the system")
	}
	s.BurnBytes(len(text))
	return string(text)
}

// failure returns nil, a message and a number for an error of the system. May collect.
func failure(s *vm.State, err error, prefix string) vm.Results {
	message, errno := stream.Describe(err)
	if fail(s, prefix+message); s.Gopher {
		errno = 1
	}
	s.Push(vm.SmallInt(errno))
	return 3
}

// outcome returns v, or else the failure. May collect.
func outcome(s *vm.State, v vm.Value, err error) vm.Results {
	if err != nil {
		return failure(s, err, "")
	}
	return one(s, v)
}
