package persist

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

type saver struct {
	graph
	encoder
}

// Save writes a state in which no function is running. It runs in a TryAsHost. May collect.
func Save(ctx context.Context, s *vm.State, to io.Writer, source *Source) (err error) {
	work := workspaces.Get().(*workspace)
	w := &saver{graph{Positions: vm.Positions{Saving: s.Saving()}, ctx: ctx, source: source, work: work, first: s.Thread().NextRoot()}, newEncoder(to, work)}
	defer func() {
		workspaces.Put(work)
		s.Thread().TruncateRoots(w.first)
		s.Thread().FitRoots(0)
	}()
	defer catch(&err)
	w.library = libraryOf(editionOf(s))
	w.list()

	w.flags(s.Compat)
	w.number(int(s.Grants))
	w.number(len(w.entries))
	for i := range w.entries {
		w.declare(i)
		w.mayWrite()
	}
	w.identities()
	for i := range w.entries {
		w.contents(i)
		w.mayWrite()
	}
	w.settings()
	w.lookups()
	w.hostRoots()
	w.finalizers()
	w.parked(func() error { return w.writeBlocks(true) })
	return nil
}

// parked runs the host's code. May collect.
func (w *saver) parked(f func() error) {
	err := w.ctx.Err()
	if err == nil {
		w.Blocking(func() { err = f() })
	}
	if err != nil {
		fail(err)
	}
}

// mayWrite comes often enough for the payload to stay about a block long. May collect.
func (w *saver) mayWrite() {
	if w.hasBlock() {
		w.parked(func() error { return w.writeBlocks(false) })
		w.follow()
	}
}

func (w *saver) reference(obj vm.Value) { w.number(w.numbers.of(obj)) }

// optional writes a reference to an object, or to none.
func (w *saver) optional(obj vm.Value) {
	if obj == vm.Nil {
		w.number(0)
	} else {
		w.number(w.numbers.of(obj) + 1)
	}
}

func (w *saver) references(objects []vm.Value) {
	w.number(len(objects))
	for _, obj := range objects {
		w.reference(obj)
	}
}

// value writes nil for an object that the walk has passed over.
func (w *saver) value(v vm.Value) {
	switch {
	case v.IsInt():
		w.integer(v.Int())
	case v.IsRef() && w.numbers.has(v):
		w.unsigned(uint64(w.numbers.of(v))<<1 | valueObject)
	case v.IsFloat():
		w.number(valueFloat)
		w.fixed(math.Float64bits(number.FlipNaN(v.Float())))
	case v.IsImmediate():
		w.number(valueLight)
		w.fixed(v.Immediate())
	case v == vm.False:
		w.number(valueFalse)
	case v == vm.True:
		w.number(valueTrue)
	default:
		if n, isInt := w.AsInt(v); isInt {
			w.number(valueWideInteger)
			w.fixed(uint64(n))
		} else {
			w.number(valueNil)
		}
	}
}

func (w *saver) integer(n int64) { w.unsigned(uint64(n<<1^n>>63)<<2 | valueInteger) }

// values writes those from one position up to another, of what lend gives anew after each collection. May collect.
func (w *saver) values(from, to int, lend func() []vm.Value) {
	const batch = 256
	for ; from < to; from += batch {
		for _, v := range lend()[from:min(from+batch, to)] {
			w.value(v)
		}
		w.mayWrite()
	}
}

// bytes is values for a text. May collect.
func (w *saver) bytes(lend func() []byte) {
	n := len(lend())
	w.number(n)
	for at := 0; at < n; w.mayWrite() {
		piece := lend()[at:min(n, at+max(maxBlock-len(w.payload), 0))]
		w.payload, at = append(w.payload, piece...), at+len(piece)
	}
}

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
func (w *saver) identities() {
	type identified struct {
		id     raw.Identity
		object int
	}
	var all []identified
	for i, e := range w.entries {
		if e != entryLayout && e != entryPrototype {
			if id := w.Thread().KnownIdentity(w.object(i).Ref()); id != 0 {
				all = append(all, identified{id, i})
			}
		}
	}
	slices.SortFunc(all, func(a, b identified) int { return cmp.Compare(a.id, b.id) })
	w.number(len(all))
	var last raw.Identity
	for _, one := range all {
		w.unsigned(uint64(one.id - last - 1))
		w.number(one.object)
		last = one.id
		w.mayWrite()
	}
	w.unsigned(uint64(w.Thread().SkipIdentities(0) - last))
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
		if w.isErased(entries[n:]) {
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

func (w *saver) settings() {
	for _, t := range typesWithMetatables {
		w.optional(*w.TypeMetatable(t))
	}
	w.coroutineSettings(w.CoroutineFormOf(w.Main()).CoroutineSettings)
	library := stdlib.SettingsOf(w.State)
	w.flags(w.IsStopped(), w.IsIncremental(), library.Warnings)
	w.signed(int64(w.Pause))
	w.signed(int64(w.StepMultiplier))
	w.number(int(library.StepCredit))
	w.number(library.Unburnt)
	for _, word := range library.Generator {
		w.fixed(word)
	}
	w.number(int(library.Clock))
	for _, mode := range library.Buffering {
		w.number(int(mode))
	}
	w.text(string(library.Unread))
}

func (w *saver) lookups() {
	known := w.Lookups(func(visit func(vm.Value)) {
		for i, e := range w.entries {
			if e == entryPrototype {
				visit(w.object(i))
			}
		}
	})
	slices.SortFunc(known.Names, func(a, b vm.Lookup) int {
		return cmp.Or(w.numbers.of(a.Prototype)-w.numbers.of(b.Prototype), a.Instruction-b.Instruction, cmp.Compare(a.Source, b.Source), cmp.Compare(a.Index, b.Index))
	})
	for _, prototype := range known.Decoded {
		w.optional(prototype)
	}
	w.number(known.Bytes)
	w.number(len(known.Names))
	for _, name := range known.Names {
		w.reference(name.Prototype)
		w.number(name.Instruction)
		w.number(int(name.Source))
		w.number(int(name.Index))
		w.text(name.Kind)
		w.text(name.Name)
	}
}

// May collect.
func (w *saver) hostRoots() {
	w.number(int(w.source.Steps))
	w.number(len(w.source.Kept))
	for _, kept := range w.source.Kept {
		w.text(kept.Name)
		w.value(w.held(kept.Handle))
		w.mayWrite()
	}
	w.number(len(w.source.Classes))
	for _, class := range w.source.Classes {
		w.text(class.Name)
		w.reference(w.held(class.Handle))
	}
	w.number(len(w.source.Tasks))
	for _, task := range w.source.Tasks {
		w.reference(w.held(task.Innermost))
		w.number(int(task.Burnt))
		w.mayWrite()
	}
}

// May collect.
func (w *saver) finalizers() {
	next := len(w.entries)
	for _, n := range [...]int{w.queued, w.waiting} {
		w.number(n)
		for range n {
			w.reference(w.object(next))
			next++
			w.mayWrite()
		}
	}
}
