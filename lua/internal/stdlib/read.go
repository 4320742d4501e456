package stdlib

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Each way to read pushes one value, and reports whether it found anything. The end of the file is
// no error. One that is stopped pushes the text that it had read, for its caller to give back. All may
// collect.

const everyByte = math.MaxInt64

// fill waits until the stream has something buffered, and reports false at its end.
func (f *file) fill(s *vm.State) (bool, error) {
	if f.checkStillOpen(s); f.stream.Buffered() > 0 {
		return true, nil
	}
	if f.held > 0 && f.stream.Returned() == 0 {
		s.DropCharge(f.held)
		f.held = 0
	}
	err := f.tryBlock(s, func() error {
		_, err := f.stream.ReadPiece(0)
		return err
	})
	if f.filledAt = EnvOf(s).systemCalls; errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

// keep adds a piece of the stream's buffer to b, whose growth may run a finalizer that uses the file.
func (f *file) keep(s *vm.State, b *vm.Buffer, piece []byte) {
	if !b.HasRoom(len(piece)) {
		piece = bytes.Clone(piece)
	}
	b.Add(piece)
	f.checkStillOpen(s)
}

// A read of more than largeRead bytes asks for the file's size, so that the string is made only once.
const largeRead = 1 << 20

// remaining gives how much is left to read, or 0 if that is small or unknown. It drops what is buffered.
func (f *file) remaining(s *vm.State) (size int64, err error) {
	if f.stream.Buffered() < stream.BufferSize {
		return 0, nil
	}
	err = f.tryBlock(s, func() error {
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
	if f.checkStillOpen(s); limit > stream.BlockSize {
		f.stream.ExpectLongRead()
	} else if limit == 1 && f.stream.Buffered() > 0 {
		piece, _ := f.stream.ReadPiece(1)
		s.Push(s.Strings().FromBytes(piece)) // it copies a short string before it can collect
		return true, nil
	}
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
		f.keep(s, &b, piece)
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
		if f.keep(s, &b, piece); complete {
			if s.Gopher && !keepEnd && bytes.HasSuffix(b.Bytes(), []byte{'\r'}) {
				b.Truncate(b.Len() - 1)
			}
			b.Finish()
			return true, nil
		}
	}
}

// readNumber puts the text that it has read in the slot keep, unless that is 0.
func (f *file) readNumber(s *vm.State, keep vm.Slot) (bool, error) {
	var text vm.Buffer
	text.Init(s)
	result, numeral := s.Top(), scratchOf(s).text[:0]
	for done := false; !done; {
		if more, err := f.fill(s); !more {
			text.Finish()
			return false, err
		}
		var space []byte
		space, done, _ = f.stream.ReadSpacePiece()                    // it is buffered
		if s.Burn(1 + len(space)/8); text.Len() < stream.BufferSize { // endless space must not fill the heap
			f.keep(s, &text, space)
		}
	}
	scan := func() (err error) {
		numeral, err = f.stream.AppendNumeral(numeral)
		return err
	}
	var err error
	if f.stream.Buffered() > stream.MaxNumeralSize+1 {
		err = scan()
	} else {
		err = f.tryBlock(s, scan)
	}
	n, ok := s.ParseNumber(numeral)
	if text.Add(numeral); err != nil {
		text.Finish()
		return false, err
	} else if keep != 0 {
		s.Set(keep, text.Finish())
	}
	s.Set(result, s.Number(n))
	return ok, nil
}

// formatLetter gives the letter of the format in a slot, or 0.
func formatLetter(s *vm.State, format vm.Slot) byte {
	if s.Type(s.Get(format)) != vm.TypeNumber {
		if text := bytes.TrimPrefix(checkText(s, format), []byte("*")); len(text) > 0 {
			return text[0]
		}
	}
	return 0
}

// readFormat reads as the argument in a slot says. Unless that is the last, a numeral takes its place.
func (f *file) readFormat(s *vm.State, format, last vm.Slot) (bool, error) {
	if s.Type(s.Get(format)) == vm.TypeNumber {
		return f.readBytes(s, int64(min(uint64(s.CheckInt(format)), everyByte)))
	}
	switch letter := formatLetter(s, format); letter {
	case 'n':
		if format == last {
			format = 0
		}
		return f.readNumber(s, format)
	case 'l', 'L':
		return f.readLine(s, letter == 'L')
	case 'a':
		_, err := f.readBytes(s, everyByte)
		return true, err
	}
	s.ArgError(format, "invalid format")
	return false, nil
}

// read returns a value for each format from a slot up, as far as the first that finds nothing. If the task
// pauses instead, it is Pending.
func (f *file) read(s *vm.State, first vm.Slot) vm.Results {
	last, found, fuel := s.Top(), true, s.FuelLeft()
	var err error
	if first > last {
		found, err = f.readLine(s, false)
	}
	for format := first; format <= last && found && err == nil; format++ {
		reserve(s, 1, "too many arguments")
		found, err = f.readFormat(s, format, last)
	}
	if err != nil {
		if err = f.settle(s, err, first, last+1); errors.Is(err, stream.ErrStopped) && s.Tasks().CanRestart() {
			restoreFormats(s, first, last)
			return s.Tasks().Restart(fuel)
		}
		return failure(s, err, "")
	}
	if !found {
		s.Set(s.Top(), vm.Nil)
	}
	return above(s, last)
}

// restoreFormats drops the results of a read, and puts back the formats that numerals have replaced.
func restoreFormats(s *vm.State, first, last vm.Slot) {
	for result := last + 1; result <= s.Top(); result++ {
		if s.Type(s.Get(result)) == vm.TypeNumber {
			s.Set(first+result-last-1, s.Strings().New("n"))
		}
	}
	s.SetTop(last)
}

// readAll pushes the rest of the file.
func (f *file) readAll(s *vm.State) error {
	_, err := f.readBytes(s, everyByte)
	return f.settle(s, err, 0, s.Top())
}

// settle is heed for a read, whose formats and results start at the given slots. If it was stopped,
// the next read starts where this one did.
func (f *file) settle(s *vm.State, err error, format, result vm.Slot) error {
	if !errors.Is(err, stream.ErrStopped) {
		return err
	}
	var input []byte
	for ; result <= s.Top(); format, result = format+1, result+1 {
		text, isChopped := result, false
		if !s.IsString(s.Get(result)) {
			text = format
		} else if result < s.Top() {
			isChopped = formatLetter(s, format) == 'l'
		}
		size := stats.Bytes(len(textAt(s, text)))
		s.Charge(size)
		f.held += size
		if input = append(input, textAt(s, text)...); isChopped {
			input = append(input, '\n')
		}
	}
	f.stream.GiveBack(input)
	return heed(s, err)
}

// The upvalues of the iterator over lines: the file, whether to close it, and a list of formats.
const (
	linesFile = 1 + iota
	linesCloses
	linesFormats

	maxLineFormats = 250
)

var linesStepNative = vm.Builtin(vm.Native{
	Call: linesStep, Resume: linesStep, Restarts: true, Waits: awaitsRestart, Name: "io.lines", Upvalues: linesFormats,
})

// pushLines pushes an iterator over the file in the first slot, with the formats in the others.
func pushLines(s *vm.State, closes bool) {
	n := int(s.Top()) - 1
	if n > maxLineFormats {
		s.ArgError(maxLineFormats+2, "too many arguments")
	}
	s.Push(s.Get(1))
	s.Push(vm.Bool(closes))
	formats := push(s, s.Tables().New(n, 0))
	for i := range n {
		if v := s.Get(vm.Slot(i + 2)); v == vm.Nil {
			s.ArgTypeError(vm.Slot(i+2), "string")
		} else {
			s.Tables().RawSetInt(s.Get(formats), int64(i+1), v)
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
	formats := min(s.Tables().RawLen(s.Upvalue(linesFormats)), maxLineFormats)
	reserve(s, int(formats), "too many arguments")
	for i := range formats {
		s.Push(s.Tables().RawGetInt(s.Upvalue(linesFormats), i+1))
	}
	n := f.read(s, 2)
	first := s.Top() - vm.Slot(n-1)
	switch {
	case n == vm.Pending || s.Get(first) != vm.Nil:
		return n
	case n > 1:
		s.Errorf("%s", s.Excerpt(s.Get(first+1)))
	case vm.Truthy(s.Upvalue(linesCloses)):
		fileClose(s)
	}
	return 0
}
