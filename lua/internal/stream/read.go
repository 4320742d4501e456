package stream

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"syscall"
)

// MaxNumeralSize is the length of the longest numeral that AppendNumeral reads.
const MaxNumeralSize = 200

// Buffered is the number of bytes that can be read without blocking.
func (f *File) Buffered() int { return f.end - f.next }

// readAhead is how far the reader is past the caller.
func (f *File) readAhead() int { return f.Buffered() + f.heldBack }

// GiveBack keeps input that was read just before an ErrStopped, for the next read.
func (f *File) GiveBack(input []byte) { f.returned = input }

// Unread copies the input that has been taken from the reader, and that no read has given yet.
func (f *File) Unread() (input []byte) {
	if f.buffer != nil {
		input = append(input, f.buffer[f.next:f.end]...)
	}
	return append(append(input, f.returned...), "\r"[:f.heldBack]...)
}

// Returned is the number of bytes that were given back, and are not yet buffered again.
func (f *File) Returned() int { return len(f.returned) }

// fill makes sure of some buffered input. The end of the file is not remembered: it may grow.
func (f *File) fill() error {
	if f.next < f.end {
		return nil
	}
	if f.reader == nil {
		return syscall.EBADF
	}
	if f.pending > 0 {
		if err := f.Flush(); err != nil {
			return err
		}
	}
	if f.Returned() > 0 {
		f.next, f.end, f.mirrors = 0, copy(f.storage()[:], f.returned), false
		if f.returned = f.returned[f.end:]; f.Returned() == 0 {
			f.returned = nil
		}
		return nil
	}
	const patience = 100
	for range patience {
		if err := f.refill(); err != nil || f.Buffered() > 0 {
			return err
		}
	}
	return io.ErrNoProgress
}

// refill reads once, into a buffer that has no unread input.
func (f *File) refill() error {
	buffer, n, before, err := f.storage()[:], 0, 0, f.lateError
	if f.lateError = nil; err == nil {
		n, before, err = f.readInto(buffer[f.heldBack:])
	}
	if n == 0 && (f.heldBack == 0 || !errors.Is(err, io.EOF)) {
		return err
	}
	if f.heldBack > 0 {
		buffer[0] = '\r'
	}
	f.next, f.end, f.heldBack, f.lateError = before, f.heldBack+n, 0, err
	if f.isText && n > 0 && buffer[f.end-1] == '\r' {
		f.end, f.heldBack = f.end-1, 1
	}
	return nil
}

// ReadPiece reads from 1 to limit bytes, or returns io.EOF. A limit of 0 only tests for the end.
func (f *File) ReadPiece(limit int) ([]byte, error) {
	if err := f.fill(); err != nil {
		return nil, err
	}
	n := min(limit, f.Buffered())
	if f.isText && n > 0 {
		n = f.textPiece(n)
	}
	piece := f.buffer[f.next : f.next+n]
	f.next += len(piece)
	return piece, nil
}

// ReadLinePiece reads the next piece of a line, or returns io.EOF. If complete, it ends with '\n'.
func (f *File) ReadLinePiece() (piece []byte, complete bool, err error) {
	if err := f.fill(); err != nil {
		return nil, false, err
	}
	piece = f.buffer[f.next:f.end]
	if i := bytes.IndexByte(piece, '\n'); i >= 0 {
		piece, complete = piece[:i+1], true
	}
	if f.next += len(piece); f.isText {
		piece = textLine(piece)
	}
	return piece, complete, nil
}

// ReadSpacePiece reads the white space in one piece of input. Call it until done, then AppendNumeral.
func (f *File) ReadSpacePiece() (piece []byte, done bool, err error) {
	if err := f.fill(); err != nil {
		return nil, true, err
	}
	start := f.next
	f.next = f.end - len(bytes.TrimLeft(f.buffer[start:f.end], " \t\n\v\f\r"))
	return f.buffer[start:f.next], f.next < f.end, nil
}

// AppendNumeral reads the longest prefix of a numeral, as read("n") does, for number.Parse to judge.
// It appends nothing if that is longer than MaxNumeralSize. The end of the file is no error;
// with any other, it appends what it has read.
func (f *File) AppendNumeral(dst []byte) ([]byte, error) {
	const decimal = "0123456789"
	s := numeralScanner{file: f}
	digits, marker, seenDigit := decimal, "eE", false
	s.accept("+-")
	if seenDigit = s.accept("0"); seenDigit && s.accept("xX") {
		digits, marker, seenDigit = decimal+"abcdefABCDEF", "pP", false
	}
	seenDigit = s.acceptAll(digits) || seenDigit
	if s.accept(".") {
		seenDigit = s.acceptAll(digits) || seenDigit
	}
	if seenDigit && s.accept(marker) {
		s.accept("+-")
		s.acceptAll(decimal)
	}
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return append(dst, s.text[:s.length]...), s.err
	}
	if s.tooLong {
		return dst, nil
	}
	return append(dst, s.text[:s.length]...), nil
}

type numeralScanner struct {
	file    *File
	text    [MaxNumeralSize]byte
	length  int
	tooLong bool
	err     error
}

func (s *numeralScanner) accept(choices string) bool {
	f := s.file
	if s.err == nil {
		s.err = f.fill()
	}
	if s.err != nil || strings.IndexByte(choices, f.buffer[f.next]) < 0 {
		return false
	}
	if s.length == MaxNumeralSize {
		s.tooLong = true
		return false
	}
	s.text[s.length] = f.buffer[f.next]
	s.length++
	f.next++
	return true
}

func (s *numeralScanner) acceptAll(choices string) (some bool) {
	for s.accept(choices) {
		some = true
	}
	return some
}
