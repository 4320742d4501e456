package persist

import (
	"encoding/binary"
	"slices"

	"github.com/tenure/tenure/lua/internal/vm"
)

// May collect.
func (w *saver) declare(i int) {
	v, e := w.object(i), w.entries[i]
	if e == entryString && w.IsHashed(v) {
		e = entryHashedString
	}
	switch w.number(int(e)); e {
	case entryString, entryHashedString:
		w.bytes(func() []byte { return w.Bytes(w.object(i)) })
	case entryLayout:
		rest, key := w.SplitLayout(v)
		w.optional(rest)
		w.reference(key)
	case entryPrototype:
		w.reference(w.Source(v))
		w.references(w.Children(v))
		w.references(w.Literals(v))
		w.text(string(w.Label(v)))
		w.bytes(func() []byte { return w.Record(v) })
	case entryClosure:
		w.reference(w.PrototypeOf(v))
	case entryTable:
		w.number(w.OwnSlots(v))
	case entryCell, entryCoroutine:
	default:
		w.declareNamed(i)
	}
}

// May collect.
func (w *saver) declareNamed(i int) {
	v := w.object(i)
	if i < len(w.tables) {
		w.text(w.library.objects[w.tables[i]].name)
		return
	} else if v == w.Main() {
		w.text(w.library.objects[mainObject].name)
		return
	}
	e, name, _ := w.nameOf(v) // the walk has had the same answer
	if e == entryMethod || e == entryHostUserdata {
		w.text(name.Class)
	}
	if e != entryHostUserdata {
		w.text(name.Function)
		return
	}
	var (
		data    []byte
		err     error
		goValue = w.HostOf(v)
	)
	w.parked(func() error {
		data, err = w.source.DataOf(goValue)
		return nil
	})
	if w.follow(); err != nil {
		w.refuse(i, err)
	}
	w.bytes(func() []byte { return data })
}

// May collect.
func (w *saver) contents(i int) {
	if w.entries[i] == entryLibrary || w.entries[i] <= entryPrototype {
		return
	}
	switch v := w.object(i); w.KindOf(v) {
	case vm.KindCell:
		w.value(w.Captured(v)[0])
	case vm.KindClosure:
		w.references(w.Captured(v))
	case vm.KindNative:
		w.number(len(w.Captured(v)))
		for _, upvalue := range w.Captured(v) {
			w.value(upvalue)
		}
	case vm.KindUserdata:
		w.optional(w.Metatable(v))
	case vm.KindTable:
		w.table(i)
	case vm.KindCoroutine:
		w.coroutine(i)
	}
}

// May collect.
func (w *saver) table(i int) {
	t := w.object(i)
	form, list := w.FormOf(t), w.List(t)
	w.flags(form.Size > 0, form.Capacity > 0, form.OwnList, form.OwnFields, form.IsWeak, form.IsFrozen)
	w.optional(w.Metatable(t))
	items := len(list)
	for items > 0 && list[items-1] == vm.Nil {
		items--
	}
	if form.Size > 0 {
		for _, n := range [...]int{form.Size, form.Hint, form.Front, items} {
			w.number(n)
		}
	}
	entries, erased := w.Entries(t), 0
	for n := 0; n < len(entries); n += 2 {
		if w.isErased(entries[n:]) || entries[n+1] == vm.Nil && w.Type(entries[n]) == vm.TypeNumber && entries[n].IsRef() { // a collection may yet erase that
			erased++
		}
	}
	if form.Capacity > 0 {
		for _, n := range [...]int{form.Capacity, form.TopKey, len(entries) / 2, erased, form.Skipped} {
			w.number(n)
		}
	} else {
		w.optional(w.LayoutOf(t))
	}
	for _, v := range w.Fields(t) {
		w.value(v)
	}
	w.values(0, items, func() []vm.Value { return w.List(w.object(i)) })
	w.tableEntries(i, len(entries)/2)
}

// isErased reports whether an entry's key is gone, or has been removed and could go at the next collection.
func (w *saver) isErased(entry []vm.Value) bool {
	return entry[0] == vm.Nil || entry[1] == vm.Nil && w.KindOf(entry[0]) != vm.KindNone && !w.numbers.has(entry[0])
}

// May collect.
func (w *saver) tableEntries(i, count int) {
	for n := range count {
		if entry := w.Entries(w.object(i))[2*n:]; w.isErased(entry) {
			w.value(vm.Nil)
			w.payload = binary.LittleEndian.AppendUint32(w.payload, w.Fingerprint(w.object(i), n))
		} else {
			w.value(entry[0])
			w.value(entry[1])
		}
		w.mayWrite()
	}
}

// May collect.
func (w *saver) coroutine(i int) {
	co := w.object(i)
	form := w.CoroutineFormOf(co)
	w.coroutineSettings(form.CoroutineSettings)
	switch {
	case form.HasFailed:
		w.number(statusFailed)
		w.value(form.Error)
	case form.Status == vm.Normal:
		w.number(statusNormal)
		w.optional(form.Resumer)
		w.number(form.Pcalls)
	case form.Status == vm.Dead:
		w.number(statusDead)
	default:
		w.number(statusSuspended)
	}
	w.describeCalls(co)
	w.number(len(w.calls) - 1)
	pending := slices.Clone(w.Pending(co))
	for _, call := range w.calls {
		w.call(call, func() []vm.Value { return w.Stack(w.object(i)) })
		for len(pending) > 0 && int(pending[0].Int()) < call.FirstSlot { // only damaged bytecode leaves one between two calls
			pending = pending[1:]
		}
		n := 0
		for n < len(pending) && int(pending[n].Int()) < call.FirstSlot+call.Slots {
			n++
		}
		w.number(n)
		for _, position := range pending[:n] {
			w.number(int(position.Int()) - call.FirstSlot)
		}
		pending = pending[n:]
		w.mayWrite()
	}
}

// May collect.
func (w *saver) call(call vm.CallOnStack, stack func() []vm.Value) {
	if call.Function > 0 {
		w.reference(stack()[call.Function])
		w.number(int(call.Return))
		w.number(call.Want + 1)
		w.flags(call.IsTail, call.IsProtected, call.HasFailed)
		w.number(call.Instruction)
		w.number(call.Varargs)
	}
	w.number(call.Slots)
	w.values(call.FirstVararg, call.FirstVararg+call.Varargs, stack)
	first, end := call.FirstSlot, call.FirstSlot+call.Slots
	if first <= call.Stale && call.Stale < end {
		w.values(first, call.Stale, stack)
		w.value(vm.Nil)
		first = call.Stale + 1
	}
	w.values(first, end, stack)
}

func (w *saver) coroutineSettings(settings vm.CoroutineSettings) {
	w.optional(settings.Environment)
	w.number(int(settings.HookMask))
	w.number(settings.HookCount)
	w.number(settings.Countdown + 1)
}
