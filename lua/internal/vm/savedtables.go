package vm

import (
	"errors"
	"math"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/stats"
)

// TableForm is all of a table but its values. Its room shows in its length, in the order of keys that come
// later, and in the steps that a script takes.
type TableForm struct {
	Size, Hint, Front int  // of the list: see vectorHint and vectorFront
	Capacity, Skipped int  // of a dictionary's hash part, or 0: see hashFront
	TopKey            int  // see hashTopKey
	OwnList           bool // the table's own slots hold its list
	OwnFields         bool // or its fields
	IsWeak, IsFrozen  bool
}

// The bounds of a table's room.
const (
	MaxOwnSlots = maxFields
	MaxListSize = maxList
	MaxCapacity = math.MaxInt32
	MaxTopKey   = maxItem
)

// OwnSlots gives the number of slots in a table itself.
func (s Saving) OwnSlots(t Value) int { return s.length(t) }

// FormOf describes a table.
func (s Saving) FormOf(t Value) TableForm {
	array, hash := s.get(t, tableArray), s.Tables().hashPart(t)
	form := TableForm{Size: s.length(array), OwnList: array == t, OwnFields: s.get(t, tableFields) == t, IsFrozen: s.Tables().IsFrozen(t)}
	if array != t && array != Nil {
		form.Hint = int(min(*s.scalar(array, vectorHint), uint64(form.Size)))
	}
	if form.Size > maxOwnList {
		form.Front = min(int(*s.scalar(array, vectorFront)/word), form.Size)
	}
	if hash != Nil {
		form.Capacity, form.Skipped, form.IsWeak = s.length(hash)/2, s.Tables().frontOf(hash), s.Tables().weaknessOf(t) != 0
		form.TopKey = int(*s.u32(addr(hash) + hashTopKey))
	}
	return form
}

// List lends a table's list, with the nils in it.
func (s Saving) List(t Value) []Value { return s.Tables().list(t) }

// Entries lends a dictionary's keys and values in turn. A removed key has a nil value, and may be nil itself.
func (s Saving) Entries(t Value) []Value { return s.Tables().entries(s.Tables().hashPart(t)) }

// LayoutOf gives the layout of a table's fields, or nil if it has none.
func (s Saving) LayoutOf(t Value) Value { return s.asLayout(s.get(t, tableShape)) }

func (s Saving) asLayout(shape Value) Value {
	if shape == dictionary || shape == s.rootShape {
		return Nil
	}
	return shape
}

// Keys lends those of a layout, which may be nil.
func (s Saving) Keys(layout Value) []Value {
	if layout == Nil {
		return nil
	}
	return s.Tables().keysOf(layout)
}

// Fields lends the values for the keys of a table's layout.
func (s Saving) Fields(t Value) []Value {
	return s.values(addr(s.get(t, tableFields))+slotsData, len(s.Keys(s.LayoutOf(t))))
}

// SplitLayout gives a layout without its last key, which may be nil, and that key.
func (s Saving) SplitLayout(layout Value) (rest, key Value) {
	keys := s.Keys(layout)
	return s.asLayout(s.get(layout, shapeParent)), keys[len(keys)-1]
}

// LastingLayouts gives those that computed keys follow, oldest first, but for the first few.
func (s Saving) LastingLayouts(skipped int) []Value {
	layouts, shape := make([]Value, max(s.lastingShapes-skipped, 0)), s.specials[specialLasting]
	for i := range layouts {
		layouts[len(layouts)-1-i], shape = shape, s.get(shape, shapeOlder)
	}
	return layouts
}

// JoinLayout is the opposite of SplitLayout. May collect.
func (s Saving) JoinLayout(rest, key Value) (Value, error) {
	if rest == Nil {
		rest = s.rootShape
	}
	if s.tagOf(key) != tagShortString {
		return Nil, errors.New("a layout's key is not a name")
	}
	if layout := s.Tables().transition(rest, key); layout != Nil {
		return layout, nil
	}
	if s.Tables().fieldCount(rest) == maxFields || s.Tables().scanShape(rest, key) != 0 {
		return Nil, errors.New("a layout has too many keys, or one twice")
	}
	return s.Tables().newShape(rest, key, math.MaxInt), nil // how many siblings it could have depended on the collector
}

// NewTable makes an empty table with at most MaxOwnSlots. May collect.
func (s Saving) NewTable(ownSlots int) Value {
	t := s.allocate(newTable.WithLength(ownSlots))
	s.storeInNew(t, tableShape, s.rootShape)
	return t
}

// Furnish drops all that a table that is not weak holds, and gives it the room of a form, whose sizes are within
// their bounds and whose positions within those, and a layout or nil. It may then have
// so many calls of AddErased. May collect.
func (s Saving) Furnish(t, layout Value, form TableForm, erased int) {
	clear(s.values(addr(t)+slotsData, s.length(t)))
	s.store(addr(t)+tableShape, s.rootShape)
	s.store(addr(t)+tableFields, Nil)
	s.store(addr(t)+tableArray, Nil)
	s.furnishList(&t, &layout, form)

	fields, n := Nil, len(s.Keys(layout))
	switch {
	case form.Capacity > 0:
		fields, layout = s.newHashFor(&t, form.Capacity, erased), dictionary
		*s.u32(addr(fields) + hashFront) = uint32(form.Skipped)
		*s.u32(addr(fields) + hashTopKey) = uint32(form.TopKey)
	case form.OwnFields && s.get(t, tableArray) != t && n <= s.length(t):
		fields = t
	case n > 0:
		fields = s.allocate(newVector.WithLength(n), &t, &layout)
	}
	if s.store(addr(t)+tableFields, fields); layout != Nil {
		s.store(addr(t)+tableShape, layout)
	}
}

// May collect.
func (s Saving) furnishList(t, keep *Value, form TableForm) {
	switch {
	case form.Size == 0:
	case form.OwnList && form.Size == s.length(*t) && form.Size <= maxOwnList:
		s.store(addr(*t)+tableArray, *t)
	default:
		list := s.allocate(newVector.WithLength(form.Size), t, keep)
		*s.scalar(list, vectorHint) = uint64(form.Hint)
		if form.Size > maxOwnList {
			*s.scalar(list, vectorFront) = uint64(slots(form.Front))
		}
		s.store(addr(*t)+tableArray, list)
	}
}

// newHashFor is newHash for an exact capacity. May collect.
func (s Saving) newHashFor(t *Value, capacity, erased int) Value {
	positions := max(positionsFor(capacity, usualLoad), positionsFor(capacity+erased, loadAtLimit))
	if capacity > longList && stats.Bytes(capacity*entrySize+indexSize(positions, capacity)) > s.headroom(t)/3 {
		positions = positionsFor(capacity+erased, loadAtLimit)
	}
	return s.Tables().newHashOf(capacity, positions, t)
}

// SetItem writes a slot of a table's list, from 0.
func (s Saving) SetItem(t Value, i int, v Value) {
	array := s.get(t, tableArray)
	if s.store(addr(array)+slotsData+slots(i), v); v != Nil {
		if s.Tables().lowerFront(array, uint64(i)); s.Compat {
			s.Tables().coverList(t, i+1)
		}
	}
}

// SetField writes one of a table's Fields.
func (s Saving) SetField(t Value, i int, v Value) {
	s.store(addr(s.get(t, tableFields))+slotsData+slots(i), v)
}

// Fingerprint gives that of one of a dictionary's Entries, from 0.
func (s Saving) Fingerprint(t Value, entry int) uint32 {
	return *s.Tables().fingerprint(s.Tables().hashPart(t), uint32(entry+1))
}

// AddErased appends an entry whose key is gone to a dictionary that has room.
func (s Saving) AddErased(t Value, fingerprint uint32) {
	s.Tables().appendErased(s.Tables().hashPart(t), fingerprint)
}

// AddEntry appends to a dictionary that has room. An entry for nil stays empty.
func (s Saving) AddEntry(t, key, v Value) error {
	hash := s.Tables().hashPart(t)
	switch {
	case key == Nil || s.tagOf(key) == tagCell: // cells all hash alike, and only damaged bytecode makes one a key
		*s.scalar(hash, hashUsed)++
		return nil
	case key.IsFloat():
		if _, whole := number.ToInteger(key.Float()); whole || math.IsNaN(key.Float()) {
			return errors.New("a table's key is a whole float or NaN")
		}
	case key.IsInt() && v != Nil && 0 < key.Int() && key.Int() <= int64(len(s.List(t))):
		return errors.New("a table has a key in its list and among its entries")
	}
	if s.Tables().find(t, key) != 0 {
		return errors.New("a table has a key twice")
	}
	top := *s.u32(addr(hash) + hashTopKey)
	if s.Tables().appendEntry(hash, key, v); v == Nil {
		*s.u32(addr(hash) + hashTopKey) = top
	}
	return nil
}

// FollowMode comes once every table has its fields. It makes one that was weak so again, and leaves any other
// that has a mode for the search. May collect.
func (s Saving) FollowMode(t Value, wasWeak bool) {
	switch meta := s.get(t, tableMeta); {
	case s.Tables().weaknessIn(meta) == 0:
	case wasWeak:
		s.Tables().followMode(&t, &meta)
	default:
		s.searchDue, s.searchEpoch = true, s.epoch
	}
}
