package lua

import (
	"math/bits"
	"slices"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Entering the machine costs several times what a read does. So a table that Go keeps reading, while nothing
// runs or changes, gets a view: an immutable copy that any goroutine reads without the lock. It is made only
// once the reads have cost about as much as it does, and the next change to any table ends it.
type view struct {
	plain
	keys []LValue // of the entries, so that a traversal allocates none
}

// next reports false if the view does not have the key.
func (v *view) next(key LValue) (_, _ LValue, isKnown bool) {
	at := 0 // among the items and then the entries
	if n, ok := listIndex(key); ok && n <= len(v.list) {
		at = n
	} else if i := v.find(key); i >= 0 {
		at = len(v.list) + i + 1
	} else if !isNil(key) {
		return nil, nil, false
	}
	if at < len(v.list) {
		return integer(int64(at + 1)), v.list[at], true
	} else if at -= len(v.list); at < len(v.keys) {
		return v.keys[at], v.entries[at].value, true
	}
	return LNil, LNil, true
}

const (
	readsBeforeView = 16
	// A machine's views have at most one pair for each so many bytes of its limit, and so take a sixteenth of that.
	limitPerViewedPair = 2 * tenure.KiB
	longestViewed      = 256 // bytes of a string
)

// views is a machine's part in that.
type views struct {
	changes     uint32 // counts the times that a table may have changed
	isWatched   bool   // a view, a stretch or a ForEach must learn of the next
	viewed      []*LTable
	viewedPairs int
}

// mayChange comes before anything that may change a table.
func (m *machine) mayChange() {
	if m.changes++; m.isWatched {
		m.endViews()
	}
}

// watchChanges gives a version that stays for as long as no table changes.
func (m *machine) watchChanges() uint64 {
	m.isWatched = true
	return m.version.Load()
}

func (m *machine) endViews() {
	for _, tb := range m.viewed {
		tb.view.Store(nil)
	}
	m.version.Add(1)
	if m.isWatched = false; len(m.viewed) > 0 {
		m.viewed, m.viewedPairs = slices.Delete(m.viewed, 0, len(m.viewed)), 0
	}
}

func (m *machine) leaveAfterReplace() {
	m.mayChange()
	m.thread.ParkAndUnlock() // the stack is as it was last left
}

// leaveAfterRead counts a read of a table, and leaves the machine.
func (m *machine) leaveAfterRead(tb *LTable) { m.leaveAfterReads(tb, 1) }

func (m *machine) leaveAfterReads(tb *LTable, n uint32) {
	if tb.readsAsOf != m.changes {
		tb.readsAsOf, tb.reads = m.changes, 0
	}
	if tb.reads += n; tb.reads >= readsBeforeView && bits.Len32(tb.reads) > bits.Len32(tb.reads-n) && tb.view.Load() == nil && !m.isBehind {
		m.makeView(tb, min(int(tb.reads), int(m.limit()/limitPerViewedPair)-m.viewedPairs))
	}
	m.thread.ParkAndUnlock() // the stack is as it was last left
}

func (m *machine) limit() stats.Bytes {
	heap, _ := m.heap.Stats(stats.WantMemory) // a closed one has no room
	return heap.Memory.Limit
}

// makeView does nothing for a table of more pairs than the most, or one with a long string.
func (m *machine) makeView(tb *LTable, most int) {
	s, t, pairs := m.vm, m.object(&tb.link), 0
	isLong := func(v vm.Value) bool { return s.IsString(v) && len(s.Bytes(v)) > longestViewed }
	for k, v, i := s.Tables().Traverse(t, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(t, i) {
		if pairs++; pairs > most || isLong(k) || isLong(v) {
			return
		}
	}
	made := new(view)
	for k, v, i := s.Tables().Traverse(t, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(t, i) {
		if len(made.entries) == 0 && k == vm.SmallInt(len(made.list)+1) {
			made.list = append(made.list, m.export(v))
		} else if s.IsString(k) {
			name := m.exportString(k)
			made.add(entry{name: name.String(), value: m.export(v)})
			made.keys = append(made.keys, name)
		} else {
			key := m.export(k)
			made.add(entry{key: key, value: m.export(v)})
			made.keys = append(made.keys, key)
		}
	}
	tb.view.Store(made)
	m.viewed, m.viewedPairs, m.isWatched = append(m.viewed, tb), m.viewedPairs+pairs+1, true
}
