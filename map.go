package tenure

import (
	"github.com/tenure/tenure/internal/object"
)

// Map is a hash map in the heap. Its keys are any values but nil, compared as by Value.Equal. Threads
// may use one map at once: each call is atomic. Like its Value, a Map is good until its scope ends.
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

// Len gives the number of keys.
func (m Map) Len() int {
	t, obj, _ := m.value.hold()
	defer t.release()
	table := t.lockTable(obj)
	defer table.unlock()
	return int(*table.count())
}

// Get gives the value for key, and whether there is one.
func (m Map) Get(key Value) (Value, bool) {
	t, obj, _ := m.value.hold()
	defer t.release()
	return t.lookUp(obj, t.keyOf(key))
}

// GetString is Get for a string, which need not be in the heap.
func (m Map) GetString(key string) (Value, bool) {
	t, obj, _ := m.value.hold()
	defer t.release()
	return t.lookUp(obj, textKey(key))
}

func (t *Thread) lookUp(obj object.Ref, key mapKey) (Value, bool) {
	table := t.lockTable(obj)
	defer table.unlock()
	i, found := table.find(key)
	if !found {
		return Value{}, false
	}
	return t.wrap(table.entries[i].value), true
}

// Set gives key a value, which may be nil. If it fails the map is as it was. May collect.
func (m Map) Set(key, value Value) error {
	t, _, _ := m.value.hold()
	defer t.release()
	k := t.keyOf(key)
	if k.hash == unidentified {
		if _, err := t.core.Identity(object.Ref(k.value)); err != nil {
			return t.after(err)
		}
		k = t.keyOf(key)
	}
	// The entries are allocated with the map unlocked, since another thread that waited for the
	// lock would hold up the collection.
	for grown := object.Ref(0); ; {
		k.value = t.unwrap(key)
		needed := t.put(object.Ref(t.unwrap(m.value)), k, t.unwrap(value), grown)
		if needed == 0 {
			return nil
		}
		var err error
		if grown, err = t.allocate(entriesHeader, needed*entrySlots); err != nil {
			return err
		}
	}
}

// put stores a pair, moving to the entries grown if it must. If those are too few, it gives how many
// it needs.
func (t *Thread) put(obj object.Ref, key mapKey, value object.Value, grown object.Ref) (needed int) {
	table := t.lockTable(obj)
	defer table.unlock()
	i, found := table.find(key)
	if found {
		table.write(i, mapEntry{key.hash, table.entries[i].key, value})
		return 0
	}
	if table.isFull() {
		needed = max(2*len(table.entries), firstEntries)
		if grown == 0 || t.core.Memory.Header(grown).Length() != needed*entrySlots {
			return needed
		}
		table.moveTo(grown)
		i, _ = table.find(key)
	}
	table.write(i, mapEntry{key.hash, key.value, value})
	*table.count()++
	return 0
}

// Delete removes key, and reports whether it was there.
func (m Map) Delete(key Value) bool {
	t, obj, _ := m.value.hold()
	defer t.release()
	k := t.keyOf(key)
	table := t.lockTable(obj)
	defer table.unlock()
	i, found := table.find(k)
	if found {
		table.remove(i)
	}
	return found
}

// Range calls visit for each pair, in no set order, until it returns false. Each call has a scope of
// its own. visit may change values, and delete the key that it is given; any other change to the map
// meanwhile may make Range skip or repeat pairs.
func (m Map) Range(visit func(key, value Value) bool) {
	m.value.expectKind(KindMap)
	var at mapCursor
	for more := true; more; {
		_ = m.value.scope().Do(func(Scope) error { // it has no error to give
			key, value := m.next(&at)
			more = !key.IsNil() && visit(key, value)
			return nil
		})
	}
}

func (m Map) next(at *mapCursor) (key, value Value) {
	t, obj, _ := m.value.hold()
	defer t.release()
	table := t.lockTable(obj)
	defer table.unlock()
	e := table.next(at)
	return t.wrap(e.key), t.wrap(e.value)
}
