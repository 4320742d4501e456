package lua

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// reader walks a value on its way out of the heap. It never collects, so it lends the values that it
// finds, in formLent. For a plain value it has no state.
//
// A small value can unfold to any size, by naming one string or one table many times. So the reader
// counts what it gives out.
type reader struct {
	s         *State
	tables    []vm.Value // that it is within
	keys      []vm.Value // that led there
	size      stats.Bytes
	allowance stats.Bytes
}

const (
	valueSize      = 16      // what each value counts as
	leastAllowance = 1 << 20 // four times the smallest limit
)

// read runs body on v, and adds to its error where the reader was.
func (v Value) read(body func(r *reader, v Value) error) error {
	if v.state == nil {
		return body(&reader{}, v)
	}
	var failure error
	err := v.use(v.Type(), func(s *State, object vm.Value) {
		r := &reader{s: s}
		if failure = body(r, r.lend(object)); failure != nil {
			failure = r.locate(failure, r.keys)
		}
	})
	if err != nil {
		return err
	}
	return failure
}

func (r *reader) locate(err error, keys []vm.Value) error {
	path := make([]Value, len(keys))
	for i, key := range keys {
		if path[i] = r.lend(key); path[i].Type() == TypeString {
			path[i] = String(r.text(path[i]))
		}
	}
	return located(err, path)
}

func (r *reader) lend(v vm.Value) Value {
	if t := types[r.s.vm.Type(v)]; v.IsRef() && t != TypeNumber {
		return Value{word: uint64(v), place: placeOf(t, formLent, 0, 0)}
	}
	return r.s.wrap(v)
}

// own gives a Value that outlasts the reader, in the current scope.
func (r *reader) own(v Value) Value {
	if v.form() == formLent {
		return r.s.wrap(vm.Value(v.word))
	}
	return v
}

// text lends a string's text.
func (r *reader) text(v Value) string {
	if v.form() == formLent {
		return r.s.vm.Text(vm.Value(v.word))
	}
	return v.plainText()
}

// countedText is text for a string that is about to be copied.
func (r *reader) countedText(v Value) (string, error) {
	text := r.text(v)
	if err := r.count(len(text)); err != nil {
		return "", err
	}
	return text, nil
}

func (r *reader) copyText(v Value) (string, error) {
	text, err := r.countedText(v)
	return strings.Clone(text), err
}

// hostOf gives the Go value of a userdata that a Class made, and otherwise nil.
func (r *reader) hostOf(v Value) any {
	if v.form() == formLent && v.Type() == TypeUserdata {
		if u, ok := r.s.vm.HostOf(vm.Value(v.word)).(*userdata); ok {
			return u.value
		}
	}
	return nil
}

func (r *reader) count(n int) error {
	if r.s == nil {
		return nil
	}
	r.s.vm.Spend(1 + n/32)
	if r.size += stats.Bytes(n); r.size <= max(r.allowance, leastAllowance) {
		return nil
	}
	heap, _ := r.s.heap.Stats(stats.WantMemory) // the heap is open, since the state is running
	if r.allowance = 4 * heap.Memory.Limit; r.size > r.allowance {
		return fmt.Errorf("%w: it unfolds to more than %v", ErrTooLarge, r.allowance)
	}
	return nil
}

// traverse counts a byte for each place that it passes, since a table can be all holes. The next count
// finds them.
func (r *reader) traverse(table vm.Value, from vm.Cursor) (key, item vm.Value, next vm.Cursor) {
	key, item, next = r.s.vm.Tables().Traverse(table, from)
	r.size += stats.Bytes(next - from)
	return key, item, next
}

func (r *reader) enter(table vm.Value) error {
	if slices.Contains(r.tables, table) {
		return ErrCycle
	} else if len(r.tables) == maxDepth {
		return errTooDeep
	}
	r.tables, r.keys = append(r.tables, table), append(r.keys, vm.Nil)
	return nil
}

// leave is not called after an error, so that the keys say where that was.
func (r *reader) leave() { r.tables, r.keys = r.tables[:len(r.tables)-1], r.keys[:len(r.keys)-1] }

// eachEntry visits a table's entries in the order of next.
func (r *reader) eachEntry(table Value, visit func(key, item Value) error) error {
	bare := vm.Value(table.word)
	if err := r.enter(bare); err != nil {
		return err
	}
	for key, item, at := r.traverse(bare, 0); key != vm.Nil; key, item, at = r.traverse(bare, at) {
		r.keys[len(r.keys)-1] = key
		if err := visit(r.lend(key), r.lend(item)); err != nil {
			return err
		}
	}
	r.leave()
	return nil
}

// eachItem visits the first n places of a list, holes too. Its index counts from 0.
func (r *reader) eachItem(list Value, n int, visit func(i int, item Value) error) error {
	bare := vm.Value(list.word)
	if err := r.enter(bare); err != nil {
		return err
	}
	for i := range n {
		r.keys[len(r.keys)-1] = vm.SmallInt(i + 1)
		if err := visit(i, r.lend(r.s.vm.Tables().RawGetInt(bare, int64(i+1)))); err != nil {
			return err
		}
	}
	r.leave()
	return nil
}

// keyText lends the name of the entry that eachEntry is visiting: its key, as JSON has it.
func (r *reader) keyText(key Value) (string, error) {
	if key.Type() == TypeString {
		return r.countedText(key)
	} else if key.Type() != TypeNumber {
		return "", wrongType("string or number key", key.Type())
	}
	numeral, err := key.appendNumeral(nil)
	if err != nil {
		return "", err
	}
	text := string(numeral)
	if r.s.vm.Tables().RawGetField(r.tables[len(r.tables)-1], text) != vm.Nil {
		return "", fmt.Errorf("%w: %s is a key both as a number and as a string", ErrWrongType, text)
	}
	return text, r.count(len(text))
}
