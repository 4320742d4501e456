package lua

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Kept names a value that outlives every scope. It is good in the state that kept it, and in each
// clone of a template made afterwards, where it names that clone's own copy.
type Kept struct {
	index  int
	serial uint64 // unique in the process, and never zero
}

var lastKept atomic.Uint64

type keptTable struct {
	entries []keptEntry
	free    []int
}

type keptEntry struct {
	handle raw.Handle
	serial uint64 // zero while free
	name   string
}

// inOrder gives the oldest first.
func (t keptTable) inOrder() (all []Kept) {
	for i, entry := range t.entries {
		if entry.serial != 0 {
			all = append(all, Kept{i, entry.serial})
		}
	}
	slices.SortFunc(all, func(a, b Kept) int { return cmp.Compare(a.serial, b.serial) })
	return all
}

func (t keptTable) clone() keptTable { return keptTable{slices.Clone(t.entries), slices.Clone(t.free)} }

// Keep keeps a value of the state's until Release or Close. The name says in a heap profile what
// holds the memory, and finds the value again in a restored state.
func (s *State) Keep(v Value, name string) (k Kept, err error) {
	err = s.do(func() { k = s.keep(s.open(v), name) })
	return k, err
}

func (s *State) keep(v vm.Value, name string) Kept {
	t := &s.kept
	entry := keptEntry{s.thread.NewHandle(v, name), lastKept.Add(1), name}
	k := Kept{len(t.entries), entry.serial}
	if last := len(t.free) - 1; last >= 0 {
		k.index, t.free = t.free[last], t.free[:last]
		t.entries[k.index] = entry
	} else {
		t.entries = append(t.entries, entry)
	}
	return k
}

// Kept gives what Keep did for a name, here or before a save; if it is kept more than once, the oldest. Without one it
// fails with ErrReleased. It looks at all that the state keeps: for many names, use AllKept.
func (s *State) Kept(name string) (k Kept, err error) {
	err = s.do(func() {
		for i, entry := range s.kept.entries {
			if entry.serial != 0 && entry.name == name && (k.serial == 0 || entry.serial < k.serial) {
				k = Kept{i, entry.serial}
			}
		}
		if k.serial == 0 {
			s.vm.Abort(fmt.Errorf("%w: nothing is kept as %q", ErrReleased, name))
		}
	})
	return k, err
}

// AllKept gives all that the state keeps, by name, the oldest of each name first.
func (s *State) AllKept() (all map[string][]Kept, err error) {
	err = s.do(func() {
		all = map[string][]Kept{}
		for _, k := range s.kept.inOrder() {
			name := s.kept.entries[k.index].name
			all[name] = append(all[name], k)
		}
	})
	return all, err
}

// Resolve gives a kept value. The Value belongs to no scope: it lives until Release or Close.
func (s *State) Resolve(k Kept) (v Value, err error) {
	if err := s.enter(); err != nil {
		return Value{}, err
	}
	bare, err := s.loadKept(k)
	if t := types[s.vm.Type(bare)]; bare.IsRef() && t != TypeNumber {
		v = Value{state: s, word: k.serial, place: placeOf(t, formKept, 0, k.index)}
	} else {
		v = s.wrap(bare)
	}
	s.vm.LeaveAndUnlock()
	return v, err
}

// Release lets a kept value go, in this state only.
func (s *State) Release(k Kept) error {
	return s.do(func() {
		if _, err := s.loadKept(k); err != nil {
			s.vm.Abort(err)
		}
		t := &s.kept
		s.thread.ReleaseHandle(t.entries[k.index].handle)
		t.entries[k.index], t.free = keptEntry{}, append(t.free, k.index)
	})
}

func (s *State) loadKept(k Kept) (vm.Value, error) {
	if entries := s.kept.entries; k.serial != 0 && k.index < len(entries) && entries[k.index].serial == k.serial {
		if v, ok := s.thread.LoadHandle(entries[k.index].handle); ok {
			return v, nil
		}
	}
	return vm.Nil, ErrReleased
}
