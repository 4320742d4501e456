package stdlib

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// file is the Go value of a file that a script opened.
type file struct {
	stream *stream.File // nil once it is closed
	// follows is set on Stdin and Stderr: Stdout is flushed before they block, to keep the order.
	follows bool
}

// standardStream is the Go value of a standard file, which each state resolves through its Env.
type standardStream uint8

const (
	stdin standardStream = iota
	stdout
	stderr
	standardCount
)

const (
	fileMetaKey = "FILE*"
	fileCharge  = 384 // the Go memory of a file without its buffer
	// systemCallCost is the steps that a call on the system or on the host is taken to be.
	systemCallCost = 256
)

func standardFile(s *vm.State, which standardStream) *file {
	e := EnvOf(s)
	if e.standard[which] == nil {
		e.standard[which] = &file{e.openStandard(which, isGranted(s, GrantFiles)), which != stdout}
	}
	return e.standard[which]
}

func (e *Env) openStandard(which standardStream, maySeek bool) *stream.File {
	if which == stdin {
		r := e.Stdin
		if r == nil {
			r = strings.NewReader("")
		} else if !maySeek {
			r = struct{ io.Reader }{r}
		}
		return stream.FromReader(r)
	}
	w, buffering := e.Stdout, stream.FullBuffering
	if which == stderr {
		w, buffering = e.Stderr, stream.NoBuffering
	} else if isDevice(w) {
		buffering = stream.LineBuffering
	}
	if w == nil {
		w = io.Discard
	} else if !maySeek {
		w = struct{ io.Writer }{w}
	}
	return stream.FromWriter(w, buffering)
}

func isDevice(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}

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
	if meta := s.RawGetField(s.Registry(), fileMetaKey); s.IsTable(meta) {
		s.SetMetatable(s.Get(handle), meta)
	}
	return handle
}

// pushOpened pushes a handle, and then opens its file: nothing can fail between that and the
// script's owning it. May collect.
func pushOpened(s *vm.State, open func() (*stream.File, error)) (err error) {
	e, f := EnvOf(s), &file{}
	pushHandle(s, f)
	s.Charge(stream.BufferSize)
	attempt := func() {
		if f.stream, err = open(); err != nil {
			return
		}
		if e.files == nil {
			e.files = map[*file]struct{}{}
		}
		e.files[f] = struct{}{}
	}
	if block(s, attempt); errors.Is(err, syscall.EMFILE) && !s.InFinalizer() {
		s.CollectAll() // some may be garbage
		block(s, attempt)
	}
	if err != nil {
		s.Uncharge(stream.BufferSize)
	}
	return err
}

// block runs a call that may wait. May collect.
func block(s *vm.State, call func()) {
	s.Burn(systemCallCost)
	s.Blocking(call)
}

// block runs a call on f that may wait. May collect.
func (f *file) block(s *vm.State, call func() error) (err error) {
	out := EnvOf(s).standard[stdout]
	block(s, func() {
		if f.follows && out != nil {
			_ = out.stream.Flush() // it is not this call's error
		}
		err = call()
	})
	return err
}

// May collect.
func (f *file) flush(s *vm.State) error { return f.block(s, f.stream.Flush) }

// close closes a file that a script opened. May collect.
func (f *file) close(s *vm.State) (status stream.Status, err error) {
	e := EnvOf(s)
	block(s, func() {
		status, err = f.stream.Close()
		f.stream = nil
		delete(e.files, f)
	})
	s.DropCharge(stream.BufferSize)
	return status, err
}

// write writes what data lends, which it asks for again after each wait. May collect.
func (f *file) write(s *vm.State, data func() []byte) error {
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
	fail(s, prefix+message)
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

// processOutcome returns how a process ended. May collect.
func processOutcome(s *vm.State, status stream.Status, err error) vm.Results {
	if err != nil {
		return failure(s, err, "")
	}
	succeeded, how := vm.Nil, "exit"
	if status.Signaled {
		how = "signal"
	} else if status.Code == 0 {
		succeeded = vm.True
	}
	s.Push(succeeded)
	s.Push(s.String(how))
	s.Push(vm.SmallInt(status.Code))
	return 3
}
