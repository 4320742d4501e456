package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenure/tenure/stats"
)

// The limits of the format. With them any record fits in a block.
const (
	MaxText = 512 // bytes in a text; a Writer cuts a longer one
	MaxList = 512 // items in a list
)

// codec encodes or decodes the records of one block. Each record has one method, code, that lists
// its fields for both directions. Encoding changes nothing in the record.
type codec struct {
	decoding    bool
	data        []byte // the block so far, or what is left of the record
	significant int    // the length of data without the zero fields at its end
	err         error
	definitions *Definitions

	// These start afresh with each block.
	cursor, destination ObjectID
	names               []string
	nameNumbers         map[string]uint64
	recentNames         [64]numberedName // in front of nameNumbers
}

type numberedName struct {
	text   string
	number uint64
}

func (c *codec) startBlock() {
	c.cursor, c.destination, c.names = 0, 0, c.names[:0]
	clear(c.nameNumbers)
	clear(c.recentNames[:])
}

func (c *codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// encode appends a record: its kind, its length and its fields. An error spoils the block.
func (c *codec) encode(r Record) error {
	c.data = append(c.withRoom(2 * eventRoom)[:len(c.data)], byte(r.Kind()), 0)
	body := len(c.data)
	c.significant = body
	r.code(c)
	c.data = c.data[:c.significant]
	c.endRecord(body)
	return c.err
}

// endRecord puts the length of the fields from body on in the byte before them, and in more if need be.
func (c *codec) endRecord(body int) {
	var length [binary.MaxVarintLen32]byte
	n := binary.PutUvarint(length[:], uint64(len(c.data)-body))
	c.data[body-1] = length[0]
	if n > 1 {
		c.data = slices.Insert(c.data, body, length[1:n]...)
	}
}

var errOverrun = errors.New("a record runs past the end of its block")

// decode takes the first record off block. It gives no record for a kind that it does not know.
func (c *codec) decode(block *[]byte, into *records) (Record, error) {
	kind, n := binary.Uvarint(*block)
	if n <= 0 || kind == 0 {
		return nil, errors.New("a record has no kind")
	}
	length, m := binary.Uvarint((*block)[n:])
	if m <= 0 || length > uint64(len(*block)-n-m) {
		return nil, errOverrun
	}
	c.data, *block = (*block)[n+m:][:length], (*block)[n+m:][length:]
	if kind >= uint64(kindLimit) {
		return nil, nil
	}
	into[kind].code(c)
	return into[kind], c.err
}

func (c *codec) put(v uint64) {
	c.data = binary.AppendUvarint(c.data, v)
	if v != 0 {
		c.significant = len(c.data)
	}
}

// get gives zero past the end of the record.
func (c *codec) get() uint64 {
	v, n := binary.Uvarint(c.data)
	if n <= 0 && len(c.data) > 0 {
		c.fail("a number is malformed")
		n = len(c.data)
	}
	c.data = c.data[n:]
	return v
}

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int | ~int64
}

// number codes an integer that is not negative.
func number[T integer](c *codec, field *T) {
	if !c.decoding {
		c.put(uint64(max(*field, 0)))
		return
	}
	v := c.get()
	if *field = T(v); *field < 0 || uint64(*field) != v {
		c.fail("the number %d is out of range", v)
		*field = 0
	}
}

func numbers[T integer](c *codec, fields ...*T) {
	for _, field := range fields {
		number(c, field)
	}
}

func zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

func (c *codec) signed(field *int64) {
	if c.decoding {
		v := c.get()
		*field = int64(v>>1) ^ -int64(v&1)
	} else {
		c.put(zigzag(*field))
	}
}

// difference codes a number by its distance from the last, which it then replaces.
func (c *codec) difference(field, last *int64) {
	step := *field - *last
	c.signed(&step)
	if *last += step; c.decoding {
		*field = *last
	}
}

// objectUnit is the alignment of ids.
const (
	objectShift = 3
	objectUnit  = 1 << objectShift
)

func (c *codec) object(field, last *ObjectID) {
	if !c.decoding && *field%objectUnit != 0 {
		c.fail("the object id %v is not a multiple of %d", *field, objectUnit)
	}
	step := int64(*field-*last) / objectUnit
	c.signed(&step)
	if *last += ObjectID(step * objectUnit); c.decoding {
		*field = *last
	}
}

// excess codes by how much an amount exceeds one that is known.
func (c *codec) excess(field *stats.Bytes, known stats.Bytes) {
	more := *field - known
	number(c, &more)
	if !c.decoding {
		return
	}
	if *field = known + more; *field < 0 {
		c.fail("a size is out of range")
	}
}

func (c *codec) flags(fields ...*bool) {
	var bits uint64
	for i, field := range fields {
		bits |= uint64(bit(*field, 1)) << i
	}
	if number(c, &bits); c.decoding {
		for i, field := range fields {
			*field = bits>>i&1 != 0
		}
	}
}

func (c *codec) time(field *time.Time) {
	var nanoseconds int64
	if !field.IsZero() {
		nanoseconds = field.UnixNano()
	}
	if c.signed(&nanoseconds); !c.decoding {
		return
	}
	if *field = (time.Time{}); nanoseconds != 0 {
		*field = time.Unix(0, nanoseconds).UTC()
	}
}

func (c *codec) putBytes(s string) {
	if s != "" {
		c.data = append(c.data, s...)
		c.significant = len(c.data)
	}
}

func (c *codec) getBytes(n uint64) string {
	if n > MaxText || n > uint64(len(c.data)) {
		c.fail("a text of %d bytes is too long", n)
		return ""
	}
	s := string(c.data[:n])
	c.data = c.data[n:]
	return s
}

func clip(s string) string { return s[:min(len(s), MaxText)] }

func (c *codec) text(field *string) {
	if c.decoding {
		*field = c.getBytes(c.get())
		return
	}
	s := clip(*field)
	c.put(uint64(len(s)))
	c.putBytes(s)
}

// name codes a text that the block may repeat: an odd number brings a new one, and an even number
// recalls an earlier one.
func (c *codec) name(field *string) {
	if c.decoding {
		*field = c.getName()
		return
	}
	s := clip(*field)
	if s == "" {
		c.put(0)
		return
	}
	if recent := &c.recentNames[(len(s)+int(s[0])*5+int(s[len(s)-1])*9)%len(c.recentNames)]; recent.text == s {
		c.put(recent.number << 1)
	} else if n, known := c.nameNumbers[s]; known {
		*recent = numberedName{s, n}
		c.put(n << 1)
	} else {
		if c.nameNumbers == nil {
			c.nameNumbers = map[string]uint64{}
		}
		c.nameNumbers[s] = uint64(len(c.nameNumbers) + 1)
		c.put(uint64(len(s))<<1 | 1)
		c.putBytes(s)
	}
}

func (c *codec) getName() string {
	switch n := c.get(); {
	case n&1 != 0:
		c.names = append(c.names, c.getBytes(n>>1))
		return c.names[len(c.names)-1]
	case n>>1 > uint64(len(c.names)):
		c.fail("name %d is used but not defined", n>>1)
	case n != 0:
		return c.names[n>>1-1]
	}
	return ""
}

// list codes the length of a list and gives it. When decoding, it makes that many zero items.
func list[T any](c *codec, items *[]T) int {
	n := len(*items)
	number(c, &n)
	if n > MaxList {
		c.fail("a list has %d items, and the most is %d", n, MaxList)
		n = 0
	}
	if c.decoding {
		*items = append((*items)[:0], make([]T, n)...)
	}
	return n
}

func (c *codec) functions(ids *[]FunctionID) {
	for i := range list(c, ids) {
		number(c, &(*ids)[i])
	}
}
