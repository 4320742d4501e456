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

func (s *State) isLasting(shape Value) bool { return *s.at(shape + shapeOlder) != Nil }

// place says where a field is: its offset in words from the object that holds a table's fields.
// Zero means that the shape has no such field.
type place = uint8

func (s *State) fieldCount(shape Value) int { return int(*s.at(shape + shapeLast)) - (firstField - 1) }

func (s *State) keysOf(shape Value) []Value {
	return s.values(*s.at(shape + shapeKeys)+listData, s.fieldCount(shape))
}

// scanShape finds a short string among a shape's keys.
func (s *State) scanShape(shape, key Value) place {
	for i, k := range s.keysOf(shape) {
		if k == key {
			return place(firstField + i)
		}
	}
	return 0
}

// transition gives the shape that adds key to shape, or nil if there is none yet.
func (s *State) transition(shape, key Value) Value {
	if child := *s.at(s.settleAt(shape, shape+shapeChild)); child != Nil && s.keysOf(child)[s.fieldCount(shape)] == key {
		return child
	}
	return *s.at(s.findPlain(*s.at(shape + shapeTransitions), key, s.hashOf(key)))
}

// extendShape is transition, but makes the shape if the caps allow. May collect.
func (s *State) extendShape(shape, key Value, keep ...*Value) Value {
	if child := s.transition(shape, key); child != Nil {
		return child
	}
	return s.addTransition(shape, key, keep...)
}

// addTransition is extendShape for a key that has no transition. May collect.
func (s *State) addTransition(shape, key Value, keep ...*Value) (child Value) {
	first := s.pushRoots(keep)
	for r := (relief{}); child == Nil && s.fieldCount(shape) < maxFields; child = s.transition(shape, key) {
		if s.tryChange(&r, func() { child = s.newShape(shape, key) }, &shape, &key) {
			break
		}
	}
	s.popRoots(first, keep)
	return child
}

func (s *State) newShape(parent, key Value) Value {
	isFirst := *s.at(parent + shapeChild) == Nil
	if transitions := *s.at(parent + shapeTransitions); !isFirst && s.isFull(transitions) {
		live := s.liveEntries(transitions)
		if live >= maxTransitions {
			return Nil
		}
		grown := s.newHash(live+1, &parent, &key)
		s.t.SetWeakness(grown.Ref(), tenure.WeakValues)
		s.copyEntries(grown, *s.at(parent + shapeTransitions))
		s.store(parent+shapeTransitions, grown)
	}
	n, keys := s.fieldCount(parent), *s.at(parent + shapeKeys)
	if n == s.length(keys) || *s.at(keys + listData + slots(n)) != Nil && *s.at(keys + listData + slots(n)) != key {
		keys = s.allocate(newList.WithLength(max(4, 2*n)), &parent, &key)
		copy(s.values(keys+listData, n), s.keysOf(parent))
	}
	s.store(keys+listData+slots(n), key)

	child := s.allocate(newShape, &parent, &key, &keys)
	s.t.SetWeakness(child.Ref(), tenure.WeakValues)
	copy(s.values(child+shapeIndexAt, 2), s.values(parent+shapeIndexAt, 2))
	*s.at(child + shapeLast), *s.at(child + shapeParent), *s.at(child + shapeKeys) = Value(firstField+n), parent, keys
	*s.at(child + shapeLacks) |= notRootBit
	if s.lastingShapes < maxLastingShapes {
		*s.at(child + shapeOlder), s.specials[specialLasting] = s.specials[specialLasting], child
		s.lastingShapes++
	}
	if event, ok := s.eventNamed(key); ok {
		*s.at(child + shapeLacks) &^= 1 << event
		if event == EventIndex {
			*s.at(child + shapeIndexAt) = Value(firstField + n)
		}
	}
	if transitions := *s.at(parent + shapeTransitions); isFirst {
		s.store(parent+shapeChild, child)
	} else if at := s.findPlain(transitions, key, s.hashOf(key)); at != 0 {
		s.store(at, child)
	} else {
		s.appendEntry(transitions, key, child)
	}
	return child
}
