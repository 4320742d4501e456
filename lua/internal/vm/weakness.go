package vm

import (
	"bytes"

	"github.com/tenure/tenure"
)

// The collector reads a table's weakness from the table's own parts, so those must follow the __mode
// of its metatable.
//
// A table that a metatable has made weak is recorded under that metatable, in specialWeakTables, and
// follows any change at once: no table is ever weaker than its __mode says.
//
// Nothing records the tables of a metatable without a mode, since that would slow every setmetatable.
// If it gains one they stay strong, which loses nothing, until applyLateModes has searched for them.
// The common case of a new, empty table that is given a mode needs no search: see mayBeMetatable.

// lateModes is the state of that search.
type lateModes struct {
	searchDue       bool
	searchEpoch     uint64 // when it became due, or was last considered
	fullCollections int64  // up to the last search
}

func (s Tables) weaknessNamed(mode Value) (w tenure.Weakness) {
	if s.tagOf(mode) == tagShortString {
		if bytes.IndexByte(s.Bytes(mode), 'k') >= 0 {
			w |= tenure.WeakKeys
		}
		if bytes.IndexByte(s.Bytes(mode), 'v') >= 0 {
			w |= tenure.WeakValues
		}
	}
	return w
}

func (s Tables) weaknessIn(meta Value) tenure.Weakness {
	return s.weaknessNamed(s.eventIn(meta, EventMode))
}

// weaknessOf reads a table's mode from its hash part: a table that has been weak is a dictionary.
func (s Tables) weaknessOf(t Value) tenure.Weakness { return s.t.Weakness(s.hashPart(t).Ref()) }

func (s Tables) setWeakness(dictionary Value, w tenure.Weakness) {
	s.t.SetWeakness(s.hashPart(dictionary).Ref(), w)
	if array := s.get(dictionary, tableArray); array != Nil {
		s.t.SetWeakness(array.Ref(), w&tenure.WeakValues)
	}
}

// followMode gives a table the weakness of a metatable that it has, or is about to get. May collect.
func (s Tables) followMode(t, meta *Value) {
	w := s.weaknessIn(*meta)
	for r := (relief{}); w != 0 && !s.Collector().tryChange(&r, func() { s.recordWeakTable(t, meta) }, t, meta); {
		w = s.weaknessIn(*meta)
	}
	if s.get(*meta, tableShape) == s.rootShape {
		s.t.KeyIdentity(meta.Ref())
	}
	if w != s.weaknessOf(*t) {
		s.setWeakness(*t, w)
	}
}

// mayBeMetatable is false only for a table that has never been one. A table without fields gets an
// identity when it becomes one.
func (s Tables) mayBeMetatable(t Value) bool {
	return s.get(t, tableShape) != s.rootShape || *s.scalar(t, tableIdentity) != 0
}

// recordWeakTable makes t a dictionary too. May collect.
func (s Tables) recordWeakTable(t, meta *Value) {
	if s.hashPart(*t) == Nil {
		s.makeDictionary(t, meta, meta)
	}
	tRoot, metaRoot := s.t.PushRoot(*t), s.t.PushRoot(*meta)
	if s.specials[specialWeakTables] == Nil {
		s.specials[specialWeakTables] = s.newWeakKeyed()
	}
	if s.tablesUnder(s.t.Root(metaRoot)) == Nil {
		tables := s.newWeakKeyed()
		s.store(addr(tables)+tableMeta, s.specials[specialWeakTables]) // for isWeakRecord
		s.RawSet(s.specials[specialWeakTables], s.t.Root(metaRoot), tables)
	}
	s.RawSet(s.tablesUnder(s.t.Root(metaRoot)), s.t.Root(tRoot), True)
	*meta, *t = s.t.PopRoot(), s.t.PopRoot()
}

// May collect.
func (s Tables) newWeakKeyed() Value {
	t := s.NewDictionary(1)
	s.setWeakness(t, tenure.WeakKeys)
	return t
}

// isWeakRecord reports whether v is specialWeakTables or a set in it. Snapshots leave their keys out.
func (s Tables) isWeakRecord(v Value) bool {
	all := s.specials[specialWeakTables]
	return all != Nil && s.IsTable(v) && (v == all || s.get(v, tableMeta) == all)
}

// tablesUnder gives the set of the tables that a metatable has made weak, or nil. Some may have left it.
func (s Tables) tablesUnder(meta Value) Value {
	if s.specials[specialWeakTables] == Nil {
		return Nil
	}
	return s.RawGet(s.specials[specialWeakTables], meta)
}

// changeMode comes before a store to the __mode of a table that may be a metatable. The field is at
// the address that find gave.
func (s Tables) changeMode(meta Value, at addr, mode Value) {
	old, w := s.weaknessNamed(s.load(at)), s.weaknessNamed(mode)
	if old == 0 && w != 0 && !s.searchDue && s.mayBeMetatable(meta) {
		s.searchDue, s.searchEpoch = true, s.epoch
	}
	if at == 0 || old == w { // adding the field can fail
		return
	}
	entries := s.entries(s.hashPart(s.tablesUnder(meta)))
	s.spendOnValues(len(entries))
	for i := 0; i < len(entries); i += 2 {
		if t := entries[i]; t != Nil && s.Metatable(t) == meta {
			s.setWeakness(t, w)
		}
	}
}

// considerLateModes searches if that costs little beside a collection of the young spaces, or if there
// has been a full one. May collect.
func (s Tables) considerLateModes() {
	const smallHeap = tenure.MiB
	if !s.searchDue {
		return
	}
	s.searchEpoch = s.epoch
	if s.Collector().countFullCollections() != s.fullCollections || s.Collector().room().Generations()[2] <= smallHeap {
		s.applyLateModes()
	}
}

// applyLateModes looks at every table, straight after a full collection so that it meets no dead one.
// May collect.
func (s Tables) applyLateModes() {
	const batch = 1 << 16 // bounds the roots, which are Go memory
	for isPartial := s.searchDue; isPartial; {
		first := s.t.NextRoot()
		s.collecting(s.t.CollectAll)
		s.collecting(func() error {
			return s.t.EachObject(newTable, func(obj ref) {
				if t := obj.Value(); s.weaknessIn(s.get(t, tableMeta))&^s.weaknessOf(t) != 0 && s.t.NextRoot()-first < batch {
					s.t.PushRoot(t)
				}
			})
		})
		for isPartial = s.t.NextRoot()-first == batch; s.t.NextRoot() > first; {
			t := s.t.PopRoot()
			meta := s.get(t, tableMeta)
			s.followMode(&t, &meta)
		}
		s.searchDue, s.fullCollections = isPartial, s.Collector().countFullCollections()
	}
}
