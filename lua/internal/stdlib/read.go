package stdlib

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Each way to read pushes one value, and reports whether it found anything. The end of the file is
// no error. All may collect.

const everyByte = math.MaxInt64

// fill waits until the stream has something buffered, and reports false at its end.
func (f *file) fill(s *vm.State) (bool, error) {
	if f.stream.Buffered() > 0 {
		return true, nil
	}
	err := f.block(s, func() error {
		_, err := f.stream.ReadPiece(0)
		return err
	})
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

// A read of more than largeRead bytes asks for the file's size, so that the string is made only once.
const largeRead = 1 << 20

// remaining gives how much is left to read, or 0 if that is small or unknown. It drops what is buffered.
func (f *file) remaining(s *vm.State) (size int64, err error) {
	if f.stream.Buffered() < stream.BufferSize {
		return 0, nil
	}
	err = f.block(s, func() error {
		here, err := f.stream.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil // a pipe, for one
		}
		if end, err := f.stream.Seek(0, io.SeekEnd); err == nil {
			size = max(end-here, 0)
		}
		_, err = f.stream.Seek(here, io.SeekStart)
		return err
	})
	return size, err
}

func (f *file) readBytes(s *vm.State, limit int64) (bool, error) {
	var b vm.Buffer
	b.Init(s)
	more, err := f.fill(s)
	found := more
	if more && limit > largeRead {
		size, seekErr := f.remaining(s)
		if seekErr != nil {
			return false, seekErr
		}
		b.Room(int(min(size, limit)))
		more, err = f.fill(s)
	}
	for more && limit > 0 {
		piece, _ := f.stream.ReadPiece(int(min(limit, stream.BufferSize))) // it is buffered
		s.BurnBytes(len(piece))
		b.Add(piece)
		if limit -= int64(len(piece)); limit > 0 {
			more, err = f.fill(s)
		}
	}
	b.Finish()
	return found, err
}

func (f *file) readLine(s *vm.State, keepEnd bool) (bool, error) {
	var b vm.Buffer
	b.Init(s)
	for {
		more, err := f.fill(s)
		if !more {
			b.Finish()
			return b.Len() > 0, err
		}
		piece, complete, _ := f.stream.ReadLinePiece() // it is buffered
		if s.BurnBytes(len(piece)); complete && !keepEnd {
			piece = piece[:len(piece)-1]
		}
		if b.Add(piece); complete {
			b.Finish()
			return true, nil
		}
	}
}

func (f *file) readNumber(s *vm.State) (bool, error) {
	result, numeral := push(s, vm.Nil), scratchOf(s).text[:0]
	for done := false; !done; {
		if more, err := f.fill(s); !more {
			return false, err
		}
		before := f.stream.Buffered()
		done, _ = f.stream.SkipSpace() // it is buffered
		s.Burn(1 + (before-f.stream.Buffered())/8)
	}
	scan := func() (err error) {
		numeral, err = f.stream.AppendNumeral(numeral)
		return err
	}
	var err error
	if f.stream.Buffered() > stream.MaxNumeralSize+1 {
		err = scan()
	} else {
		err = f.block(s, scan)
	}
	n, ok := number.Parse(numeral)
	s.Set(result, s.Number(n))
	return ok, err
}

// readFormat reads as the argument in a slot says.
func (f *file) readFormat(s *vm.State, format vm.Slot) (bool, error) {
	if s.Type(s.Get(format)) == vm.TypeNumber {
		return f.readBytes(s, int64(min(uint64(s.CheckInt(format)), everyByte)))
	}
	if text := bytes.TrimPrefix(checkText(s, format), []byte("*")); len(text) > 0 {
		switch text[0] {
		case 'n':
			return f.readNumber(s)
		case 'l', 'L':
			return f.readLine(s, text[0] == 'L')
		case 'a':
			_, err := f.readBytes(s, everyByte)
			return true, err
		}
	}
	s.ArgError(format, "invalid format")
	return false, nil
}

// read returns a value for each format from a slot up, as far as the first that finds nothing.
func (f *file) read(s *vm.State, first vm.Slot) vm.Results {
	last, found := s.Top(), true
	var err error
	if first > last {
		found, err = f.readLine(s, false)
	}
	for format := first; format <= last && found && err == nil; format++ {
		reserve(s, 1, "too many arguments")
		found, err = f.readFormat(s, format)
	}
	if err != nil {
		return failure(s, err, "")
	}
	if !found {
		s.Set(s.Top(), vm.Nil)
	}
	return above(s, last)
}

// The upvalues of the iterator over lines: the file, whether to close it, and a list of formats.
const (
	linesFile = 1 + iota
	linesCloses
	linesFormats

	maxLineFormats = 250
)

var linesStepNative = vm.Builtin(vm.Native{Call: linesStep})

// pushLines pushes an iterator over the file in the first slot, with the formats in the others.
func pushLines(s *vm.State, closes bool) {
	n := int(s.Top()) - 1
	if n > maxLineFormats {
		s.ArgError(maxLineFormats+2, "too many arguments")
	}
	s.Push(s.Get(1))
	s.Push(vm.Bool(closes))
	formats := push(s, s.NewTable(n, 0))
	for i := range n {
		if v := s.Get(vm.Slot(i + 2)); v == vm.Nil {
			s.ArgTypeError(vm.Slot(i+2), "string")
		} else {
			s.RawSetInt(s.Get(formats), int64(i+1), v)
		}
	}
	s.Push(s.NewFunction(linesStepNative, linesFormats))
}

func linesStep(s *vm.State) vm.Results {
	f := fileOf(s, s.Upvalue(linesFile))
	if f == nil || !s.IsTable(s.Upvalue(linesFormats)) {
		raiseChangedUpvalue(s)
	}
	if f.stream == nil {
		s.Errorf("file is already closed")
	}
	s.SetTop(0)
	s.Push(s.Upvalue(linesFile))
	formats := min(s.RawLen(s.Upvalue(linesFormats)), maxLineFormats)
	reserve(s, int(formats), "too many arguments")
	for i := range formats {
		s.Push(s.RawGetInt(s.Upvalue(linesFormats), i+1))
	}
	n := f.read(s, 2)
	first := s.Top() - vm.Slot(n-1)
	switch {
	case s.Get(first) != vm.Nil:
		return n
	case n > 1:
		s.Errorf("%s", s.Excerpt(s.Get(first+1)))
	case vm.Truthy(s.Upvalue(linesCloses)):
		fileClose(s)
	}
	return 0
}
