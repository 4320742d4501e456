package bytecode

import (
	"errors"
	"fmt"
	"strings"
)

// header lists the fields that open a dump, each with what it means to find something else there.
// All but the last are C Lua's, for a little-endian machine.
var header = [...]struct{ bytes, mismatch string }{
	{"\x1bLua", "not a binary chunk"},
	{"\x54", "version mismatch"},
	{"\x00", "format mismatch"},
	{"\x19\x93\r\n\x1a\n", "corrupted chunk"},
	{"\x04", "Instruction size mismatch"},
	{"\x08", "lua_Integer size mismatch"},
	{"\x08", "lua_Number size mismatch"},
	{"\x78\x56\x00\x00\x00\x00\x00\x00", "integer format mismatch"},
	{"\x00\x00\x00\x00\x00\x28\x77\x40", "float format mismatch"},
	{"Tnr", "compiled by another Lua implementation; load the source instead"},
	{"\x02", "compiled by another version of Tenure; load the source instead"},
}

// AppendHeader starts a dump. The records of its functions follow, in preorder.
func AppendHeader(dst []byte, source string, strip bool) []byte {
	for _, field := range header {
		dst = append(dst, field.bytes...)
	}
	if strip {
		source = "=?"
	}
	return appendText(dst, source)
}

// IsBinary reports whether data is to be loaded as a dump, and not as source text.
func IsBinary(data []byte) bool { return len(data) > 0 && data[0] == header[0].bytes[0] }

// Load decodes and verifies a dump. chunkName is only for errors. The meter may be nil.
func Load(data []byte, chunkName string, meter Meter) (*Chunk, error) {
	d := decoder{data: data, budget: NewBudget(meter)}
	var chunk Chunk
	err := Catch(func() {
		for _, field := range header {
			if string(d.take(len(field.bytes))) != field.bytes {
				d.fail(errors.New(field.mismatch))
			}
		}
		chunk.Source = d.text()
		chunk.Main = d.tree(0)
		d.budget.Flush()
	})
	switch {
	case err == nil:
		return &chunk, nil
	case d.damaged:
		return nil, fmt.Errorf("%s: bad binary format (%w)", dumpName(chunkName), err)
	}
	return nil, err
}

func (d *decoder) tree(depth int) *Function {
	if depth > MaxNesting {
		d.fail(errTooDeep)
	}
	f := d.record()
	for i := range f.Children {
		f.Children[i] = d.tree(depth + 1)
	}
	if err := verifyOne(f, d.budget); err != nil {
		d.fail(err)
	}
	return f
}

func dumpName(chunkName string) string {
	const maxLength = 4096 // a damaged dump may be its own name
	switch {
	case strings.HasPrefix(chunkName, "@"), strings.HasPrefix(chunkName, "="):
		chunkName = chunkName[1:]
	case strings.HasPrefix(chunkName, "\x1b"):
		return "binary string"
	}
	return chunkName[:min(len(chunkName), maxLength)]
}
