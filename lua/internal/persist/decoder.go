package persist

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// decoder reads a file's payload. It gives no byte before it has checked its block, and reads none past the file's end.
// Any method may park the state, and so collect.
type decoder struct {
	ctx      context.Context
	from     io.Reader
	park     func(read func())
	buffer   []byte
	rest     []byte // of the block
	checksum uint32
	joined   [64]byte // for bytes that lie in two blocks
}

// read fills p, or as much of it as the file has.
func (d *decoder) read(p []byte) (n int) {
	const patience = 100 // reads that give nothing
	var err error
	d.park(func() {
		for idle := 0; n < len(p) && err == nil; {
			if err = d.ctx.Err(); err != nil {
				return
			}
			var more int
			if more, err = d.from.Read(p[n:]); more > 0 {
				n, idle = n+more, 0
			} else if idle++; idle == patience && err == nil {
				err = io.ErrNoProgress
			}
		}
	})
	if n < len(p) && !errors.Is(err, io.EOF) {
		fail(err)
	}
	return n
}

func (d *decoder) readAll(p []byte) {
	if d.read(p) < len(p) {
		fail(fmt.Errorf("%w: the file is cut short: %w", ErrNotRestorable, io.ErrUnexpectedEOF))
	}
}

func (d *decoder) readHeader() {
	header := d.buffer[:len(magic)+4]
	found := string(header[:d.read(header)])
	switch {
	case found == "":
		fail(fmt.Errorf("%w: the file is empty", ErrNotRestorable))
	case strings.HasPrefix(found, magic[:8]) && len(found) >= len(magic) && !strings.HasPrefix(found, magic):
		damaged("its line ends have been converted, as if it were text")
	case !strings.HasPrefix(found, magic[:min(len(found), len(magic))]):
		fail(fmt.Errorf("%w: the file is not a saved state", ErrNotRestorable))
	}
	d.readAll(header[len(found):])
	if n := binary.LittleEndian.Uint32(header[len(magic):]); n != version {
		fail(fmt.Errorf("%w: the file has format %d, and this release of Tenure reads format %d", ErrNotRestorable, n, version))
	}
	d.checksum = crc32.Update(0, castagnoli, header)
}

func (d *decoder) readBlock() {
	d.readAll(d.buffer[:4])
	n := binary.LittleEndian.Uint32(d.buffer)
	if n > maxBlock {
		damaged("a block is too long")
	}
	d.readAll(d.buffer[4 : 8+n])
	if d.checksum = crc32.Update(d.checksum, castagnoli, d.buffer[:4+n]); d.checksum != binary.LittleEndian.Uint32(d.buffer[4+n:]) {
		damaged("a checksum is wrong")
	}
	d.rest = d.buffer[4 : 4+n]
}

// end follows the last of the payload.
func (d *decoder) end() {
	if len(d.rest) == 0 {
		d.readBlock()
	}
	if len(d.rest) > 0 {
		damaged("there is more after the state")
	}
}

// piece lends from one to n bytes, until the next read.
func (d *decoder) piece(n int) []byte {
	if len(d.rest) == 0 {
		if d.readBlock(); len(d.rest) == 0 {
			damaged("it ends within the state")
		}
	}
	piece := d.rest[:min(n, len(d.rest))]
	d.rest = d.rest[len(piece):]
	return piece
}

// few lends as many bytes as fit in joined, until the next read.
func (d *decoder) few(n int) []byte {
	if n <= len(d.rest) {
		few := d.rest[:n]
		d.rest = d.rest[n:]
		return few
	}
	return d.appendBytes(d.joined[:0], n)
}

// appendBytes takes memory only as the bytes arrive.
func (d *decoder) appendBytes(to []byte, n int) []byte {
	for end := len(to) + n; len(to) < end; {
		to = append(to, d.piece(end-len(to))...)
	}
	return to
}

func (d *decoder) unsigned() uint64 {
	if n, size := binary.Uvarint(d.rest); size > 0 {
		d.rest = d.rest[size:]
		return n
	}
	digits := d.joined[:0]
	for len(digits) == 0 || digits[len(digits)-1] >= 0x80 && len(digits) < binary.MaxVarintLen64 {
		digits = append(digits, d.piece(1)[0])
	}
	n, size := binary.Uvarint(digits)
	if size <= 0 {
		damaged("a number has more than 64 bits")
	}
	return n
}

func (d *decoder) number(most int) int {
	n := d.unsigned()
	if n > uint64(most) {
		damaged("%d stands where the most is %d", n, most)
	}
	return int(n)
}

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

func (d *decoder) signed() int64 { return unzigzag(d.unsigned()) }
func (d *decoder) fixed() uint64 { return binary.LittleEndian.Uint64(d.few(8)) }

func (d *decoder) flags(flags ...*bool) {
	n := d.number(1<<len(flags) - 1)
	for i, flag := range flags {
		*flag = n>>i&1 != 0
	}
}
