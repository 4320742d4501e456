package hprof

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/tenure/tenure/internal/graph"
)

// ErrDamaged matches the error for a dump that breaks the format.
var ErrDamaged = errors.New("the heap dump is damaged")

var errCut = errors.New("the heap dump is cut short")

const (
	bufferSize = 64 << 10
	unbounded  = math.MaxInt64 / 2
)

// input decodes a stream through a buffer of fixed size. After an error it gives zeroes.
type input struct {
	source io.Reader
	buffer []byte
	// The unread bytes are buffer[next:end].
	next, end int64
	filled    int64 // bytes taken from source
	err       error
	idSize    int64

	left      int64 // of the current record
	inSegment bool
	scratch   [32]byte
}

func (in *input) offset() int64 { return in.filled - (in.end - in.next) }

func (in *input) fail(err error) {
	if in.err == nil {
		in.err, in.filled, in.end = err, in.offset(), in.next
	}
}

func (in *input) damaged(format string, args ...any) {
	in.fail(fmt.Errorf("%w: near byte %d: %s", ErrDamaged, in.offset(), fmt.Sprintf(format, args...)))
}

// more reports whether there is another byte.
func (in *input) more() bool {
	if in.next == in.end && in.err == nil {
		n, err := io.ReadAtLeast(in.source, in.buffer, 1)
		in.next, in.end, in.filled = 0, int64(n), in.filled+int64(n)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			in.fail(errCut)
		} else if err != nil && !errors.Is(err, io.EOF) {
			in.fail(err)
		}
	}
	return in.next < in.end
}

// peek lends the next n bytes, or as many as there are, and leaves them unread. Whatever stops the
// source is met again by the next read.
func (in *input) peek(n int64) []byte {
	if unread := in.end - in.next; unread < n && in.err == nil {
		copy(in.buffer, in.buffer[in.next:in.end])
		added, _ := io.ReadAtLeast(in.source, in.buffer[unread:], int(n-unread))
		in.next, in.end, in.filled = 0, unread+int64(added), in.filled+int64(added)
	}
	return in.buffer[in.next:min(in.end, in.next+n)]
}

// some lends up to n of the record's next bytes: at least one, unless there is an error.
func (in *input) some(n int64) []byte {
	for in.left == 0 && in.err == nil {
		in.passRecordEnd()
	}
	if !in.more() {
		in.fail(errCut)
		return nil
	}
	return in.advance(min(n, in.left, in.end-in.next))
}

// has reports whether the record's next n bytes are in the buffer.
func (in *input) has(n int64) bool { return n <= min(in.left, in.end-in.next) }

func (in *input) advance(n int64) []byte {
	in.next, in.left = in.next+n, in.left-n
	return in.buffer[in.next-n : in.next]
}

// passRecordEnd goes on with a sub-record that crosses the end of its segment. Some writers put the
// next segment's header in the middle of it, and some give too short a length.
func (in *input) passRecordEnd() {
	if !in.inSegment {
		in.damaged("a record is shorter than its contents")
		return
	}
	in.left = unbounded
	if in.more() && recordTag(in.buffer[in.next]) == tagSegment {
		scratch := in.scratch
		in.skip(recordHeaderSize - 4)
		in.left, in.scratch = int64(in.u32()), scratch
	}
}

// overran reports whether the last sub-record ran past the length of its segment.
func (in *input) overran() bool { return in.left > math.MaxUint32 }

func (in *input) read(into []byte) {
	for len(into) > 0 && in.err == nil {
		into = into[copy(into, in.some(int64(len(into)))):]
	}
	clear(into)
}

// take lends the next n bytes, 32 at most.
func (in *input) take(n int64) []byte {
	if in.has(n) {
		return in.advance(n)
	}
	in.read(in.scratch[:n])
	return in.scratch[:n]
}

func (in *input) skip(n int64) {
	if in.has(n) {
		in.advance(n)
		return
	}
	for n > 0 && in.err == nil {
		n -= int64(len(in.some(n)))
	}
}

// peekU32 gives the number that lies some bytes ahead, or 0 if the file ends before it.
func (in *input) peekU32(ahead int64) uint32 {
	if next := in.peek(ahead + 4); int64(len(next)) == ahead+4 {
		return binary.BigEndian.Uint32(next[ahead:])
	}
	return 0
}

func (in *input) u8() uint8      { return in.take(1)[0] }
func (in *input) u16() uint16    { return binary.BigEndian.Uint16(in.take(2)) }
func (in *input) u32() uint32    { return binary.BigEndian.Uint32(in.take(4)) }
func (in *input) u64() uint64    { return binary.BigEndian.Uint64(in.take(8)) }
func (in *input) serial() serial { return serial(in.u32()) }

func (in *input) id() graph.ID { return idOf(in.take(in.idSize)) }

func idOf(bytes []byte) graph.ID {
	if len(bytes) == 4 {
		return graph.ID(binary.BigEndian.Uint32(bytes))
	}
	return graph.ID(binary.BigEndian.Uint64(bytes))
}

// basicType gives a type, and the size of its values in the file.
func (in *input) basicType() (basicType, int64) {
	t := basicType(in.u8())
	switch {
	case t == typeObject:
		return t, in.idSize
	case t > typeLong || primitives[t].size == 0:
		in.damaged("%d is no type of field", t)
		return typeByte, 1
	}
	return t, primitives[t].size
}
