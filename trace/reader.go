package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// What can be wrong with a trace. A Reader's errors match these in errors.Is.
var (
	// ErrCut follows the last whole record of a trace that has no end. The records before it are good.
	ErrCut      = errors.New("the trace is cut short")
	ErrDamaged  = errors.New("the trace is damaged")
	ErrNotTrace = errors.New("not a Tenure trace")
	ErrVersion  = errors.New("the trace is of a newer version")
)

// Reader decodes a trace as a stream. It holds one block and the definitions.
type Reader struct {
	in          io.Reader
	codec       codec
	definitions Definitions
	records     records

	buffer      []byte
	block       []byte // what is left of it
	blocks      uint32 // begun so far
	blockOffset int64
	offset      int64
	partial     bool // the file ends inside this block, so it has not been checked
	place       place
	err         error
}

// place is where a trace stands with respect to snapshots.
type place uint8

const (
	amongEvents place = iota
	amongRoots
	amongObjects
)

// NewReader reads the header of the trace in in. A cut there is left for Next to report.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: in, records: newRecords()}
	r.codec = codec{decoding: true, definitions: &r.definitions}
	header, err := r.read(fileHeaderSize)
	switch {
	case err != nil:
		return nil, err
	case len(header) == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrNotTrace)
	case !bytes.HasPrefix([]byte(Magic), header[:min(len(header), len(Magic))]):
		return nil, notTrace(header)
	case len(header) < fileHeaderSize:
		r.err = r.cut()
		return r, nil
	}
	switch version := order.Uint32(header[len(Magic):]); {
	case version == 0 || !bytes.Equal(header, fileHeader(version)):
		return nil, fmt.Errorf("%w: its header fails its checksum", ErrDamaged)
	case version > Version:
		return nil, fmt.Errorf("%w: it has format %d, and this build reads up to %d; upgrade Tenure", ErrVersion, version, Version)
	}
	return r, nil
}

func notTrace(header []byte) error {
	for _, other := range [...]struct{ prefix, what string }{
		{"JAVA PROFILE", "a JVM heap dump"},
		{"\x1f\x8b", "compressed with gzip"},
		{"\x1bLua", "a compiled Lua chunk"},
	} {
		if bytes.HasPrefix(header, []byte(other.prefix)) {
			return fmt.Errorf("%w: it is %s", ErrNotTrace, other.what)
		}
	}
	return fmt.Errorf("%w: it starts with %+q", ErrNotTrace, header)
}

// Next gives the next record, which is good until the next call; its strings are good for ever.
// At the end of a whole trace it returns io.EOF. It skips kinds of record that it does not know.
func (r *Reader) Next() (Record, error) {
	for r.err == nil {
		if len(r.block) == 0 {
			r.err = r.nextBlock()
			continue
		}
		record, err := r.codec.decode(&r.block, &r.records)
		if err == nil && record != nil {
			err = r.admit(record)
		}
		switch {
		case err != nil && r.partial:
			r.err = r.cut()
		case err != nil:
			r.err = r.damaged(err.Error())
		case record == r.records[kindEnd]:
			r.err = r.finish()
		case record != nil:
			return record, nil
		}
	}
	return nil, r.err
}

// Copy gives each remaining record to sink. It returns nil at the end of a whole trace.
func (r *Reader) Copy(sink Sink) error {
	for {
		record, err := r.Next()
		if err == nil {
			err = sink.Write(record)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// admit checks a record's ids, and that it may come where it does.
func (r *Reader) admit(record Record) error {
	var allowed bool
	switch at := r.place; record.Kind() {
	case KindFunction, KindType, KindStack:
		allowed = true
	case KindSnapshot:
		allowed, r.place = at == amongEvents, amongRoots
	case KindRoot:
		allowed = at == amongRoots
	case KindObject:
		allowed, r.place = at != amongEvents, amongObjects
	case KindReferences:
		allowed = at == amongObjects
	case KindSnapshotEnd:
		allowed, r.place = at != amongEvents, amongEvents
	default:
		allowed = at == amongEvents
	}
	if !allowed {
		return fmt.Errorf("a record of kind %v is out of place", record.Kind())
	}
	return r.definitions.Write(record)
}

// read lends the next n bytes, or as many as there are.
func (r *Reader) read(n int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], n)[:n]
	n, err := io.ReadFull(r.in, r.buffer)
	r.offset += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return r.buffer[:n], err
}

func (r *Reader) nextBlock() error {
	if r.partial {
		return r.cut()
	}
	r.blockOffset = r.offset
	r.blocks++
	header, err := r.read(blockHeaderSize)
	switch {
	case err != nil:
		return err
	case len(header) < blockHeaderSize:
		return r.cut()
	case order.Uint32(header[8:]) != headerChecksum(header, r.blocks-1):
		return r.damaged("its header fails its checksum")
	}
	length, sum := order.Uint32(header), order.Uint32(header[4:])
	if length > maxBlock {
		return r.damaged("it is too long")
	}
	if r.block, err = r.read(int(length)); err != nil {
		return err
	}
	if r.partial = len(r.block) < int(length); !r.partial && checksum(r.block) != sum {
		return r.damaged("it fails its checksum")
	}
	r.codec.startBlock()
	return nil
}

func (r *Reader) finish() error {
	if r.partial {
		return r.cut()
	}
	more, err := r.read(1)
	switch {
	case err != nil:
		return err
	case len(more)+len(r.block) > 0:
		return r.damaged("more data follows the end")
	}
	return io.EOF
}

func (r *Reader) cut() error { return fmt.Errorf("%w at byte %d", ErrCut, r.offset) }

func (r *Reader) damaged(how string) error {
	return fmt.Errorf("%w: block %d, at byte %d: %s", ErrDamaged, r.blocks-1, r.blockOffset, how)
}
