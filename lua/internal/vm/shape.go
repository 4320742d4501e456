package vm

import "github.com/tenure/tenure"

// A table that would pass either cap becomes a dictionary.
const (
	maxFields      = 128
	maxTransitions = 1024
)

// A state's first shapes last as long as it does, and a computed key follows only those. Whether a
// later one is still there depends on the collector, and must not decide how a table is laid out:
// that shows in the order of its keys, in its length and in the steps that it takes.
const maxLastingShapes = 1024

func (s Tables) isLasting(shape Value) bool { return s.get(shape, shapeOlder) != Nil }

// place says where a field is: its offset in words from the object that holds a table's fields.
// Zero means that the shape has no such field.
type place = uint8

func (s Tables) fieldCount(shape Value) int {
	return int(*s.scalar(shape, shapeLast)) - (firstField - 1)
}

func (s Tables) keysOf(shape Value) []Value {
	return s.values(addr(s.get(shape, shapeKeys))+listData, s.fieldCount(shape))
}

// scanShape finds a short string among a shape's keys.
func (s Tables) scanShape(shape, key Value) place {
	for i, k := range s.keysOf(shape) {
		if k == key {
			return place(firstField + i)
		}
	}
	return 0
}

// transition gives the shape that adds key to shape, or nil if there is none yet.
func (s Tables) transition(shape, key Value) Value {
	if child := s.load(s.settleAt(shape, addr(shape)+shapeChild)); child != Nil && s.keysOf(child)[s.fieldCount(shape)] == key {
		return child
	}
	return s.load(s.findPlain(s.get(shape, shapeTransitions), key, s.hashOf(key)))
}

// extendShape is transition, but makes the shape if the caps allow. May collect.
func (s Tables) extendShape(shape, key Value, keep ...*Value) Value {
	if child := s.transition(shape, key); child != Nil {
		return child
	}
	return s.addTransition(shape, key, keep...)
}

// addTransition is extendShape for a key that has no transition. May collect.
func (s Tables) addTransition(shape, key Value, keep ...*Value) (child Value) {
	first := s.pushRoots(keep)
	for r := (relief{}); child == Nil && s.fieldCount(shape) < maxFields; child = s.transition(shape, key) {
		if s.Collector().tryChange(&r, func() { child = s.newShape(shape, key, maxTransitions) }, &shape, &key) {
			break
		}
	}
	s.popRoots(first, keep)
	return child
}

func (s Tables) newShape(parent, key Value, mostSiblings int) Value {
	isFirst := s.get(parent, shapeChild) == Nil
	if transitions := s.get(parent, shapeTransitions); !isFirst && s.isFull(transitions) {
		live := s.liveEntries(transitions)
		if live >= mostSiblings {
			return Nil
		}
		grown := s.newHash(max(live+1, 2*live-maxTransitions), &parent, &key) // a saved state may have any number
		s.t.SetWeakness(grown.Ref(), tenure.WeakValues)
		s.copyEntries(grown, s.get(parent, shapeTransitions))
		s.store(addr(parent)+shapeTransitions, grown)
	}
	n, keys := s.fieldCount(parent), s.get(parent, shapeKeys)
	if n == s.length(keys) || s.get(keys, listData+slots(n)) != Nil && s.get(keys, listData+slots(n)) != key {
		keys = s.allocate(newList.WithLength(max(4, 2*n)), &parent, &key)
		copy(s.values(addr(keys)+listData, n), s.keysOf(parent))
	}
	s.store(addr(keys)+listData+slots(n), key)

	child := s.allocate(newShape, &parent, &key, &keys)
	copy(s.values(addr(child)+shapeIndexAt, 2), s.values(addr(parent)+shapeIndexAt, 2))
	*s.scalar(child, shapeLast) = uint64(firstField + n)
	s.storeInNew(child, shapeParent, parent)
	s.storeInNew(child, shapeKeys, keys)
	*s.scalar(child, shapeLacks) |= notRootBit
	if s.lastingShapes < maxLastingShapes {
		s.storeInNew(child, shapeOlder, s.specials[specialLasting])
		s.specials[specialLasting] = child
		s.lastingShapes++
	}
	if event, ok := s.eventNamed(key); ok {
		*s.scalar(child, shapeLacks) &^= 1 << event
		if event == EventIndex {
			*s.scalar(child, shapeIndexAt) = uint64(firstField + n)
		}
	}
	if transitions := s.get(parent, shapeTransitions); isFirst {
		if !s.isLasting(child) { // a weak slot costs each full collection several times what a strong one does
			s.t.SetWeakness(parent.Ref(), tenure.WeakValues)
		}
		s.store(addr(parent)+shapeChild, child)
	} else if at := s.findPlain(transitions, key, s.hashOf(key)); at != 0 {
		s.store(at, child)
	} else {
		s.appendEntry(transitions, key, child)
	}
	return child
}
