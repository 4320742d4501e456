package lua

import (
	"unsafe"

	"github.com/tenure/tenure/lua/internal/vm"
)

// An LValue points to its number, and allocating that costs more than reading it from the heap does. So numbers
// share blocks, in which none ever changes.

// smallNumbers spares the commonest numbers a place in one.
var smallNumbers = func() (boxes [1024]LValue) {
	for i := range boxes {
		boxes[i] = LNumber(i)
	}
	return boxes
}()

func integer(n int64) LValue {
	if uint64(n) < uint64(len(smallNumbers)) {
		return smallNumbers[n]
	}
	return LNumber(n)
}

// numberAt is LValue(*n), with no allocation.
func numberAt(n *LNumber) LValue {
	lv := smallNumbers[0]
	(*[2]unsafe.Pointer)(unsafe.Pointer(&lv))[1] = unsafe.Pointer(n)
	return lv
}

// numbers is a machine's newest block.
type numbers struct {
	block *[8]LNumber
	free  int
}

func (b *numbers) box(n LNumber) LValue {
	if b.free == 0 {
		b.block, b.free = new([8]LNumber), len(b.block)
	}
	b.free--
	b.block[b.free] = n
	return numberAt(&b.block[b.free])
}

// stretch is a block of a list's next few numbers. A reader that goes through the list in order takes the lock
// once for them all. Like a view, it is for any goroutine, and lasts until the next change to any table.
type stretch struct {
	version      uint64
	first, count uint32
	numbers      [8]LNumber
}

// inStretch gives nil unless the table has a stretch with the key.
func (tb *LTable) inStretch(m *machine, key int) LValue {
	if st := tb.stretch.Load(); st != nil && uint(key-int(st.first)) < uint(st.count) && st.version == m.version.Load() {
		return numberAt(&st.numbers[key-int(st.first)])
	}
	return nil
}

// readAhead makes a stretch from key on, or gives nil if that is not likely to pay.
func (m *machine) readAhead(tb *LTable, key int) *stretch {
	const shortest = 3
	if last := tb.stretch.Load(); key != 1 && (last == nil || key != int(last.first+last.count)) {
		return nil
	}
	list, _ := m.vm.Tables().PlainList(m.object(&tb.link))
	items := list[min(key-1, len(list)):min(key-1+len(stretch{}.numbers), len(list))]
	for i, v := range items {
		if !v.IsInt() && !v.IsFloat() {
			items = items[:i]
			break
		}
	}
	if len(items) < shortest {
		return nil
	}
	st := &stretch{version: m.watchChanges(), first: uint32(key), count: uint32(len(items))}
	for i, v := range items {
		st.numbers[i] = numberIn(v)
	}
	tb.stretch.Store(st)
	return st
}

func numberIn(v vm.Value) LNumber {
	if v.IsInt() {
		return LNumber(v.Int())
	}
	return LNumber(v.Float())
}
