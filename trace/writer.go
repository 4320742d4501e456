package trace

import (
	"errors"
	"fmt"
	"io"
)

var errWriterClosed = errors.New("trace: the writer is closed")

// Writer encodes records. After an error it writes nothing more, and every method returns that
// error; what it wrote before reads as a cut trace. It is for one goroutine at a time.
type Writer struct {
	out         io.Writer
	codec       codec
	definitions Definitions
	blocks      uint32
	err         error
}

// NewWriter starts a trace on out. It buffers up to one block.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: out}
	w.codec = codec{data: make([]byte, blockHeaderSize), definitions: &w.definitions}
	return w
}

// Write adds a record.
func (w *Writer) Write(r Record) error {
	if w.err != nil {
		return w.err
	}
	if !w.codec.tryEncode(r) {
		w.encode(r)
	}
	if len(w.codec.data) >= blockTarget {
		return w.Flush()
	}
	return w.err
}

func (w *Writer) encode(r Record) {
	err := w.definitions.Write(r)
	if err == nil {
		err = w.codec.encode(r)
	}
	if err != nil {
		w.err = fmt.Errorf("trace: bad %v record: %w", r.Kind(), err)
	}
}

// Flush writes the records so far as a block.
func (w *Writer) Flush() error {
	block := w.codec.data
	if w.err != nil || len(block) == blockHeaderSize {
		return w.err
	}
	sealBlock(block, w.blocks)
	if w.blocks == 0 {
		block = append(fileHeader(Version), block...)
	}
	_, w.err = w.out.Write(block)
	w.blocks++
	w.codec.data = w.codec.data[:blockHeaderSize]
	w.codec.startBlock()
	return w.err
}

// Close ends the trace and flushes it. It does not close the underlying writer.
func (w *Writer) Close() error {
	if err := w.Write(&end{}); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	w.err = errWriterClosed
	return nil
}
