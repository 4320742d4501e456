package lua

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// reader walks a value on its way out of the heap. It never collects, so bare values stay good.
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

func (r *reader) count(n int) error {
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
	key, item, next = r.s.vm.Traverse(table, from)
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

func (r *reader) at(key vm.Value) { r.keys[len(r.keys)-1] = key }

// leave is not called after an error, so that the keys say where that was.
func (r *reader) leave() { r.tables, r.keys = r.tables[:len(r.tables)-1], r.keys[:len(r.keys)-1] }

func (r *reader) each(table vm.Value, visit func(key, item vm.Value) error) error {
	if err := r.enter(table); err != nil {
		return err
	}
	for key, item, at := r.traverse(table, 0); key != vm.Nil; key, item, at = r.traverse(table, at) {
		r.at(key)
		if err := visit(key, item); err != nil {
			return err
		}
	}
	r.leave()
	return nil
}

// asList gives the length of a table whose keys are all positive integers, with no more holes than
// a list with some nulls would have.
func (r *reader) asList(table vm.Value) (length int, ok bool) {
	const holesPerItem, freeHoles = 16, 1024
	var count, last int64
	for key, _, at := r.traverse(table, 0); key != vm.Nil; key, _, at = r.traverse(table, at) {
		if !key.IsInt() || key.Int() < 1 {
			return 0, false
		}
		count, last = count+1, max(last, key.Int())
	}
	return int(last), last <= holesPerItem*count+freeHoles
}

// asArray is asList where the reader must guess: a table that came from an array is one, and so is
// any other that is more than half full.
func (r *reader) asArray(table vm.Value) (length int, ok bool) {
	if length, ok = r.asList(table); !ok || r.s.isMarkedList(table) {
		return length, ok
	}
	count := 0
	for key, _, at := r.traverse(table, 0); key != vm.Nil; key, _, at = r.traverse(table, at) {
		count++
	}
	return length, 2*count > length
}

// keyText copies a string or a number that is a key.
func (r *reader) keyText(table, key vm.Value) (string, error) {
	m := r.s.vm
	if m.IsString(key) {
		if err := r.count(valueSize + len(m.Bytes(key))); err != nil {
			return "", err
		}
		return string(m.Bytes(key)), nil
	} else if !m.IsText(key) {
		return "", wrongType("string or number key", types[m.Type(key)])
	}
	text := string(m.AppendNumber(nil, key))
	if m.RawGetField(table, text) != vm.Nil {
		return "", fmt.Errorf("%w: %s is a key both as a number and as a string", ErrWrongType, text)
	}
	return text, r.count(valueSize + len(text))
}

// locate adds to an error where the reader was.
func (r *reader) locate(err error) error {
	const shownKeys, shownBytes = 12, 60
	if err == nil || len(r.keys) == 0 {
		return err
	}
	var path strings.Builder
	for _, key := range r.keys[:min(len(r.keys), shownKeys)] {
		if m := r.s.vm; m.IsString(key) {
			fmt.Fprintf(&path, "[%.*q]", shownBytes, m.Excerpt(key))
		} else if m.IsText(key) {
			fmt.Fprintf(&path, "[%s]", m.AppendNumber(nil, key))
		} else {
			fmt.Fprintf(&path, "[%v]", m.Type(key))
		}
	}
	if len(r.keys) > shownKeys {
		path.WriteString("...")
	}
	return fmt.Errorf("%w, at %s", err, &path)
}

// read runs body on a table or a string of a state's.
func (v Value) read(body func(r *reader, object vm.Value) error) error {
	var failure error
	err := v.use(v.Type(), func(s *State, object vm.Value) {
		r := reader{s: s}
		failure = r.locate(body(&r, object))
	})
	if err != nil {
		return err
	}
	return failure
}
