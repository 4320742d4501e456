package lua

import (
	"fmt"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Conversion has one rule: Decode(ValueOf(x)) equals x, or one of the two fails and names the place.
// Where Lua leaves a choice, encoding/json makes it.
//
//   - plan.go and fields.go work out, once for each Go type, how it converts.
//   - An encoder builds values on the machine's stack, and may collect: encode*.go and fromjson.go.
//   - A reader walks values, and never collects: decode*.go, unmarshal.go and tojson.go.
//   - shape.go tells lists from objects, and numerals.go which numbers cross unchanged.

// maxDepth is how deeply a value may nest in a conversion or a copy.
const maxDepth = 1000

// maxHops bounds the tables, pointers and converters on the way to one part of a Go value.
const maxHops = 3 * maxDepth

var errTooDeep = fmt.Errorf("%w: it nests more than %d deep", ErrTooLarge, maxDepth)

// ConvertOption changes how Go values and JSON become Lua's.
type ConvertOption uint8

const (
	// KeepNulls turns JSON's null, and Go's nil, into Null everywhere. Otherwise that is so only in a
	// list: elsewhere they are nil, and leave no entry in a table.
	KeepNulls ConvertOption = 1 << iota
	// RoundNumbers gives the nearest float for a number that Lua cannot hold, in place of an error. It
	// also lets a json.Number or a decimal lose its spelling, as 1.50 its last zero.
	RoundNumbers
)

var null = raw.Immediate(0)

// Null gives the userdata that stands for JSON's null where a table must hold one. It is the same in
// every state. Give it to scripts under any name.
func Null() Value { return Value{word: uint64(null), place: placeOf(TypeUserdata, formBits, 0, 0)} }

// IsNull reports whether v is Null.
func (v Value) IsNull() bool { return v.form() == formBits && vm.Value(v.word) == null }

func (v Value) isAbsent() bool { return v.IsNil() || v.IsNull() }

// storeEntry pops a value and its key into the table below them. May collect.
func (s *State) storeEntry() {
	item, key := s.vm.Pop(), s.vm.Pop()
	s.vm.Tables().RawSet(s.top(), key, item)
}

// reserveLevel makes room on the stack for one more level of a table under construction. May collect.
func (s *State) reserveLevel() {
	if !s.vm.Reserve(0) {
		s.vm.Errorf("stack overflow (converting a value)")
	}
	s.vm.Burn(1)
}

// located adds to an error the keys that lead to its cause. Its strings must be plain.
func located(err error, keys []Value) error {
	const shownKeys, shownRunes = 32, 60
	if err == nil || len(keys) == 0 {
		return err
	}
	var path strings.Builder
	for i, key := range keys {
		switch fromEnd := len(keys) - i; {
		case i == shownKeys/2 && fromEnd > shownKeys/2:
			path.WriteString("...")
		case i > shownKeys/2 && fromEnd > shownKeys/2:
		case key.Type() == TypeString:
			fmt.Fprintf(&path, "[%.*q]", shownRunes, key.plainText())
		default:
			fmt.Fprintf(&path, "[%v]", key)
		}
	}
	return fmt.Errorf("%w, at %s", err, &path)
}
