package gc

import "github.com/tenure/tenure/internal/object"

// This file is the home of the write barrier. raw.Layout describes it to generated code, and a test
// there holds that description to this.
//
// A young value dirties the card of its slot. While a cycle follows stores, an old one goes in the
// thread's log. A dirty card does for that too, if the cycle is told to look: that is how a full log
// overflows, and all that an unaided thread may do.
//
// A thread is unaided unless its runtime has promised to keep the rules that cycles need in order to be
// quick, which are those of raw.Thread.Cooperate. Around such a thread a cycle rescans the dirty
// cards, and settles all weak slots in one pause.

// A log is a count of its free bytes, and then entries of a slot's address and its value, from the end
// down. A count below zero says that it has overflowed.
const (
	LogEntrySize = 2 * word
	shortLog     = 1 << 8  // entries, for Go code, which empties it when it is full
	longLog      = 1 << 12 // for generated code, which does between two polls
)

// Barrier records that the slot at a has been given v.
func (t *Thread) Barrier(a addr, v value) {
	if v-object.FirstRef < t.StoreSpan {
		t.Remember(a)
	}
}

// Remember is the barrier's taken branch, for a slot whose value has passed the test of StoreSpan.
func (t *Thread) Remember(a addr) {
	switch v := *t.Memory.Slot(a); {
	case a-t.NurseryStart < t.NurserySpan:
	case v < t.YoungEnd || t.Log == nil: // with no log, another thread has changed the slot since
		t.Cards.Dirty(a)
	default:
		if int64(*t.Log) < LogEntrySize {
			t.emptyLog()
		}
		*t.Log -= LogEntrySize
		t.log[1+*t.Log/word], t.log[2+*t.Log/word] = uint64(a), uint64(v)
	}
}

// BarrierRange is Barrier for slots of obj whose values may be reordered until t next may collect.
func (t *Thread) BarrierRange(obj ref, slots span) {
	if slots.Lo-t.NurseryStart < t.NurserySpan {
		return
	}
	// The log would shade the dead too, so weak slots are scanned again instead.
	if h := t.heap; t.Log != nil && *t.Memory.Header(obj)&object.Weakness != 0 {
		h.lockTables()
		defer h.unlockTables()
		t.Cards.DirtyRange(slots.Lo, slots.Hi)
		h.cycle.changes.inCards = true
		return
	}
	needsCards := false
	for a := slots.Lo; a < slots.Hi && (!needsCards || t.Log != nil); a += word {
		if v := *t.Memory.Slot(a); v-object.FirstRef < t.StoreSpan {
			t.Remember(a)
			// A window must know which card leads into it, and reordering changes that.
			needsCards = needsCards || v < t.YoungEnd || t.heap.cycle.windows.any()
		}
	}
	if needsCards {
		t.Cards.DirtyRange(slots.Lo, slots.Hi)
	}
}

// RememberContext makes the next young collection scan obj. It follows every write to a context
// that is not attached to a thread.
func (t *Thread) RememberContext(obj ref) {
	if addr(obj)-t.NurseryStart >= t.NurserySpan {
		t.Cards.Dirty(addr(obj))
	}
}

// emptyLog shows the cycle what t has stored. When that happens changes nothing.
func (t *Thread) emptyLog() {
	room := uint64(len(t.log)-1) * word
	if t.Log == nil || *t.Log == room {
		return
	}
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	free := int64(*t.Log)
	h.cycle.changes.inCards = h.cycle.changes.inCards || free < 0
	for i := len(t.log) - 2; i > int(max(free, 0)/word); i -= 2 {
		h.cycle.noteStore(addr(t.log[i]), value(t.log[i+1]))
	}
	*t.Log = room
}

// setBarrier makes t's barrier, whose log is empty, fit the cycle.
func (t *Thread) setBarrier() {
	if !t.heap.cycle.followsStores() {
		t.StoreSpan, t.Log = t.YoungEnd-object.FirstRef, nil
		return
	}
	entries := shortLog
	if t.interrupted != nil {
		entries = longLog
	}
	if len(t.log) < 1+2*entries {
		t.log = make([]uint64, 1+2*entries)
	}
	t.log[0] = uint64(len(t.log)-1) * word
	t.StoreSpan, t.Log = t.RefSpan, &t.log[0]
}

// Cooperate is raw.Thread.Cooperate. May collect.
func (t *Thread) Cooperate(interrupted func() bool) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	defer t.heap.leave()
	t.emptyLog()
	t.markAided()
	t.interrupted = interrupted
	t.setBarrier()
	return nil
}

// markUnaided and markAided count the unaided threads. The caller holds the world lock.
func (t *Thread) markUnaided() {
	h, c := t.heap, &t.heap.cycle
	h.unaided++
	c.unaided = true
	if c.step == clearingSlots {
		h.lockTables()
		defer h.unlockTables()
		c.decideAll()
	}
}

func (t *Thread) markAided() {
	if t.Unaided {
		t.Unaided = false
		t.heap.unaided--
	}
}

// doChores is what a poll does for a cycle, so that a thread which allocates nothing neither overflows
// its log nor stays under guard. May collect.
func (t *Thread) doChores() error {
	h := t.heap
	if t.emptyLog(); !t.IsGuarded() {
		return nil
	}
	if err := t.lockWorld(); err != nil {
		return err
	}
	defer h.world.Unlock()
	h.lockTables()
	defer h.unlockTables()
	if t.IsGuarded() {
		h.cycle.unguardSome(h.sliceSize() / 4)
	}
	return nil
}
