package tenure

import (
	"errors"

	"github.com/tenure/tenure/internal/object"
)

// Map is a hash map in the heap. Its keys are any values but nil, compared as by Value.Equal. Threads
// may use one map at once: each call is atomic. It grows and shrinks a piece at a time, so a call
// on a large map takes no longer than one on a small map. Like its Value, a Map is good until its
// scope ends.
type Map struct{ value Value }

// NewMap makes an empty map. May collect.
func (s Scope) NewMap() (Map, error) {
	t := s.hold()
	defer t.release()
	v, err := t.adopt(t.allocate(mapHeader, 0))
	return Map{v}, err
}

// Map gives the map that v is.
func (v Value) Map() Map {
	v.expectKind(KindMap)
	return Map{v}
}

// Value gives the map as a value, to store or to keep.
func (m Map) Value() Value { return m.value }

// lock locks the map where it is now. t is its held thread.
func (m Map) lock(t *Thread) mapTable { return t.lockTable(object.Ref(t.unwrap(m.value))) }

// Len gives the number of keys.
func (m Map) Len() int {
	t, obj, _ := m.value.hold()
	defer t.release()
	table := t.lockTable(obj)
	defer table.unlock()
	return int(table.count)
}

// Get gives the value for key, and whether there is one.
func (m Map) Get(key Value) (Value, bool) {
	t, obj, _ := m.value.hold()
	defer t.release()
	k, hashed := t.keyOf(key)
	if !hashed {
		return Value{}, false
	}
	return t.lookUp(obj, &k)
}

// GetString is Get for a string, which need not be in the heap.
func (m Map) GetString(key string) (Value, bool) {
	t, obj, _ := m.value.hold()
	defer t.release()
	k := textKey(key)
	return t.lookUp(obj, &k)
}

func (t *Thread) lookUp(obj object.Ref, key *mapKey) (Value, bool) {
	table := t.lockTable(obj)
	defer table.unlock()
	key.wantsValue = true
	e, _ := table.find(key)
	if e == nil {
		return Value{}, false
	}
	return t.wrap(e.value), true
}

// Set gives key a value, which may be nil. If it fails the map is as it was. May collect.
func (m Map) Set(key, value Value) error {
	t, _, _ := m.value.hold()
	defer t.release()
	k, hashed := t.keyOf(key)
	if !hashed {
		if _, err := t.core.Identity(object.Ref(k.value)); err != nil {
			return t.after(err)
		}
		k, _ = t.keyOf(key)
	}
	for {
		k.value = t.unwrap(key)
		v := t.unwrap(value) // it may panic, so it comes before the lock
		table := m.lock(t)
		stored, capacity := table.put(&k, v), int(table.capacity)
		if table.unlock(); stored {
			return nil
		}
		if err := m.grow(t, capacity, capacity+1); err != nil {
			return err
		}
	}
}

// Delete removes key, and reports whether it was there.
func (m Map) Delete(key Value) bool {
	t, obj, _ := m.value.hold()
	defer t.release()
	k, hashed := t.keyOf(key)
	if !hashed {
		return false
	}
	table := t.lockTable(obj)
	defer table.unlock()
	e, link := table.find(&k)
	if e != nil {
		table.remove(e, link)
		table.shrink()
	}
	return e != nil
}

// Reserve makes room for n keys in all, so that the map allocates nothing while it has no more. It
// keeps that room, whatever is deleted, until the next Reserve; Reserve(0) ends that. It takes time for
// the room that it adds or lets go, but holds up no other thread. If it fails, the room that was
// reserved before stays. May collect.
func (m Map) Reserve(n int) error {
	if n < 0 {
		panic(mistake(ErrBadIndex, "room for %d keys", n))
	}
	t, _, _ := m.value.hold()
	defer t.release()
	if n > maxKeys || bytesForKeys(n) > object.Size(t.core.Heap().Ceiling()) {
		return t.refuseKeys(n)
	}
	before := m.swapReserved(t, int32(n))
	err := m.fit(t)
	if errors.Is(err, ErrOutOfMemory) {
		m.swapReserved(t, before)
		if failure := m.fit(t); failure != nil {
			return errors.Join(err, failure)
		}
	}
	return err
}

func (m Map) swapReserved(t *Thread, n int32) (before int32) {
	table := m.lock(t)
	defer table.unlock()
	before, table.reserved = table.reserved, n
	return before
}

// fit grows or shrinks the map, a step at a time, until it has the room that is reserved and none
// to spare. May collect.
func (m Map) fit(t *Thread) (err error) {
	for err == nil {
		table := m.lock(t)
		shrank, sizes := table.shrink(), *table.mapFields
		table.unlock()
		switch {
		case shrank:
			_, err = t.core.Poll()
		case sizes.capacity < sizes.reserved:
			err = m.grow(t, int(sizes.capacity), int(sizes.reserved))
		default:
			return nil
		}
	}
	return t.after(err)
}

// Range calls visit for each pair, in no set order, until it returns false. Each call has a scope of
// its own. visit may change values, and delete the key that it is given; any other change to the map
// meanwhile may make Range skip or repeat pairs.
func (m Map) Range(visit func(key, value Value) bool) {
	m.value.expectKind(KindMap)
	// It goes down from the last position, so that a deletion moves only an entry that it has visited.
	for position, more := maxKeys, true; more; {
		_ = m.value.scope().Do(func(Scope) error { // it has no error to give
			key, value := m.previous(&position)
			more = !key.IsNil() && visit(key, value)
			return nil
		})
	}
}

// previous moves position down to the next pair, and gives it, or nils at the end.
func (m Map) previous(position *int) (key, value Value) {
	t, obj, _ := m.value.hold()
	defer t.release()
	table := t.lockTable(obj)
	defer table.unlock()
	if *position = min(*position, int(table.count)) - 1; *position < 0 {
		return Value{}, Value{}
	}
	e := table.entry(*position)
	return t.wrap(e.key), t.wrap(e.value)
}
