package persist

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// encoder gathers a file's payload, and writes it in blocks.
type encoder struct {
	to       io.Writer
	payload  []byte // not yet written
	framed   []byte
	checksum uint32 // of all so far, but for the checksums
	own      []byte // where payload starts
}

func newEncoder(to io.Writer, w *workspace) encoder {
	e := encoder{to: to, own: w.blocks[0][:0]}
	e.payload, e.framed = e.own, binary.LittleEndian.AppendUint32(append(w.blocks[1][:0], magic...), version)
	e.checksum = crc32.Update(0, castagnoli, e.framed)
	return e
}

func (e *encoder) unsigned(n uint64) { e.payload = binary.AppendUvarint(e.payload, n) }
func (e *encoder) number(n int)      { e.unsigned(uint64(n)) }
func (e *encoder) signed(n int64)    { e.payload = binary.AppendVarint(e.payload, n) }
func (e *encoder) fixed(n uint64)    { e.payload = binary.LittleEndian.AppendUint64(e.payload, n) }

func (e *encoder) text(text string) {
	e.number(len(text))
	e.payload = append(e.payload, text...)
}

// flags writes a number with a bit for each, the first lowest.
func (e *encoder) flags(flags ...bool) {
	n := 0
	for i, isSet := range flags {
		if isSet {
			n |= 1 << i
		}
	}
	e.number(n)
}

func (e *encoder) hasBlock() bool { return len(e.payload) >= maxBlock }

// writeBlocks writes those that are full. At the end it writes the rest too, and the empty block.
func (e *encoder) writeBlocks(isEnd bool) error {
	rest := e.payload
	for ; len(rest) >= maxBlock; rest = rest[maxBlock:] {
		e.frame(rest[:maxBlock])
		if err := e.write(); err != nil {
			return err
		}
	}
	if e.payload = append(e.own, rest...); !isEnd {
		return nil
	}
	if len(e.payload) > 0 {
		e.frame(e.payload)
	}
	e.frame(nil)
	return e.write()
}

func (e *encoder) frame(payload []byte) {
	start := len(e.framed)
	e.framed = append(binary.LittleEndian.AppendUint32(e.framed, uint32(len(payload))), payload...)
	e.checksum = crc32.Update(e.checksum, castagnoli, e.framed[start:])
	e.framed = binary.LittleEndian.AppendUint32(e.framed, e.checksum)
}

func (e *encoder) write() error {
	n, err := e.to.Write(e.framed)
	if err == nil && n < len(e.framed) {
		return io.ErrShortWrite
	}
	e.framed = e.framed[:0]
	return err
}
