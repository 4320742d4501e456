package lua

import (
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
}

func (t keptTable) clone() keptTable { return keptTable{slices.Clone(t.entries), slices.Clone(t.free)} }

// Keep keeps a value of the state's until Release or Close. The name says in a heap profile what
// holds the memory.
func (s *State) Keep(v Value, name string) (k Kept, err error) {
	err = s.do(func() {
		t := &s.kept
		entry := keptEntry{s.thread.NewHandle(s.open(v), name), lastKept.Add(1)}
		k = Kept{len(t.entries), entry.serial}
		if last := len(t.free) - 1; last >= 0 {
			k.index, t.free = t.free[last], t.free[:last]
			t.entries[k.index] = entry
		} else {
			t.entries = append(t.entries, entry)
		}
	})
	return k, err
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
