package hprof

import (
	"bufio"
	"encoding/binary"

	"github.com/tenure/tenure/internal/graph"
)

const segmentSize = 1 << 20

// body is a record or a sub-record being put together. Its ids have 8 bytes.
type body []byte

func (b body) u8(n uint8) body      { return append(b, n) }
func (b body) u16(n int) body       { return binary.BigEndian.AppendUint16(b, uint16(n)) }
func (b body) u32(n uint32) body    { return binary.BigEndian.AppendUint32(b, n) }
func (b body) u64(n uint64) body    { return binary.BigEndian.AppendUint64(b, n) }
func (b body) serial(n serial) body { return b.u32(uint32(n)) }

func (b body) ids(ids ...graph.ID) body {
	for _, id := range ids {
		b = b.u64(uint64(id))
	}
	return b
}

// output writes records. Its writer keeps the first error, for Flush to report.
type output struct {
	*bufio.Writer
	segment body // whole sub-records
}

// record writes b, followed by some zeroes.
func (o *output) record(tag recordTag, b body, zeroes int64) {
	_, _ = o.Write(body{byte(tag)}.u32(0).u32(uint32(int64(len(b)) + zeroes)))
	_, err := o.Write(b)
	var blank [4096]byte
	for ; zeroes > 0 && err == nil; zeroes -= int64(len(blank)) {
		_, err = o.Write(blank[:min(zeroes, int64(len(blank)))])
	}
}

// item starts a sub-record, which the caller completes and gives to endItem.
func (o *output) item(tag itemTag, id graph.ID) body { return o.segment.u8(uint8(tag)).ids(id) }

// endItem ends a sub-record with some zeroes.
func (o *output) endItem(b body, zeroes int64) {
	if int64(len(b))+zeroes < segmentSize {
		o.segment = append(b, make([]byte, zeroes)...)
		return
	}
	o.record(tagSegment, b, zeroes)
	o.segment = b[:0]
}

func (o *output) endDump() error {
	if len(o.segment) > 0 {
		o.record(tagSegment, o.segment, 0)
	}
	o.record(tagDumpEnd, nil, 0)
	return o.Flush()
}
