package persist

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// entryWeakTable takes the place of a table's entry, once its contents have said so.
const entryWeakTable = entryLibraryUserdata + 1

// objectSize is the Go memory that numbers an object.
const objectSize = 8 + 1

// declare makes the next object, empty. May collect.
func (r *restorer) declare() {
	r.allow(objectSize)
	var v vm.Value
	e := entry(r.number(int(entryLibraryUserdata)))
	switch e {
	case entryString, entryHashedString:
		if v = r.string(); e == entryHashedString {
			r.Hash(v)
		}
	case entryLayout:
		rest := r.optional(vm.KindLayout)
		key := r.reference(vm.KindString)
		var err error
		v, err = r.JoinLayout(r.resolve(rest), key)
		r.check(err)
	case entryPrototype:
		v = r.prototype()
	case entryCell:
		v = r.NewCell()
	case entryClosure:
		v = r.NewClosure(r.reference(vm.KindPrototype))
	case entryTable:
		v = r.NewTable(r.number(vm.MaxOwnSlots))
	case entryCoroutine:
		v = r.NewCoroutine()
	case entryLibrary, entryChangedLibrary:
		v, e = r.libraryObject(e)
	case entryBuiltin, entryHostFunction, entryMethod:
		v = r.function(e)
	case entryHostUserdata:
		v = r.hostUserdata()
	case entryLibraryUserdata:
		name := string(r.lentText())
		if v = stdlib.NewNamedUserdata(r.State, name); v == vm.Nil {
			unknown("userdata", name)
		}
	}
	r.Thread().PushRoot(v)
	r.entries = append(r.entries, e)
}

func unknown(what, name string) {
	fail(fmt.Errorf("%w: this release of Tenure has no %s %s", ErrNotRestorable, what, quoted(name)))
}

// May collect.
func (r *restorer) string() vm.Value {
	n := r.number(vm.MaxString)
	if n <= bytecode.MaxShortString {
		return r.Strings().FromBytes(r.few(n))
	}
	r.fill(r.Thread().PushRoot(r.NewLongString(n)), n)
	return r.Thread().PopRoot()
}

// fill reads the n bytes of an object. May collect.
func (r *restorer) fill(obj raw.Root, n int) {
	for at := 0; at < n; {
		piece := r.piece(n - at)
		at += copy(r.Thread().Bytes(r.Thread().Root(obj).Ref())[at:], piece)
	}
}

// May collect.
func (r *restorer) roots(kind vm.Kind) (roots []raw.Root) {
	for range r.number(len(r.entries)) {
		roots = append(roots, r.rootOf(r.unsigned(), kind))
	}
	return roots
}

// May collect.
func (r *restorer) prototype() vm.Value {
	parts := vm.PrototypeParts{Source: r.rootOf(r.unsigned(), vm.KindString), Children: r.roots(vm.KindPrototype), Literals: r.roots(vm.KindString)}
	parts.Label = string(r.few(r.number(bytecode.MaxShortString)))
	size := r.number(math.MaxInt32)
	parts.Record = r.Thread().PushRoot(r.NewRecord(size))
	r.fill(parts.Record, size)
	v, err := r.linker.Link(parts)
	r.check(err)
	r.Thread().TruncateRoots(parts.Record)
	return v
}

// May collect.
func (r *restorer) function(e entry) vm.Value {
	var name Name
	if e == entryMethod {
		if name.Class = string(r.lentText()); name.Class == "" {
			damaged("a method has no class")
		}
	}
	name.Function = string(r.lentText())
	native, err := vm.BuiltinNamed(name.Function), error(nil)
	if e != entryBuiltin {
		native, err = r.target.Function(name)
	}
	if err != nil {
		fail(err)
	} else if native == nil {
		unknown("function", name.Function)
	}
	r.SetTop(r.Top() + vm.Slot(native.Upvalues))
	return r.NewFunction(native, native.Upvalues)
}

// May collect.
func (r *restorer) hostUserdata() vm.Value {
	class, n := string(r.lentText()), r.number(math.MaxInt32)
	r.Charge(stats.Bytes(n))
	data := r.appendBytes(make([]byte, 0, min(n, maxBlock)), n)
	r.Uncharge(stats.Bytes(n)) // from here on it is for the class to declare
	v, err := r.target.Userdata(class, data)
	if err != nil {
		fail(err)
	}
	return v
}

// contents fills an object. May collect.
func (r *restorer) contents(i int) {
	if r.entries[i] == entryLibrary || r.entries[i] <= entryPrototype {
		return
	}
	switch r.KindOf(r.object(i)) {
	case vm.KindCell:
		v := r.value()
		r.check(r.SetCaptured(r.object(i), 0, v))
	case vm.KindClosure, vm.KindNative, vm.KindNone:
		r.upvalues(i)
	case vm.KindUserdata:
		meta := r.optional(vm.KindTable)
		r.SetMetatable(r.object(i), r.resolve(meta))
	case vm.KindTable:
		r.table(i)
	case vm.KindCoroutine:
		r.coroutine(i)
	}
}

// May collect.
func (r *restorer) upvalues(i int) {
	n, isWithheld := r.number(bytecode.MaxUpvalues), r.object(i) == vm.Nil
	if !isWithheld && n != len(r.Captured(r.object(i))) {
		damaged("a function has the wrong number of upvalues")
	}
	for upvalue := range n {
		var v vm.Value
		if r.entries[i] == entryClosure {
			v = r.reference(vm.KindCell)
		} else {
			v = r.value()
		}
		if !isWithheld {
			r.check(r.SetCaptured(r.object(i), upvalue, v))
		}
	}
}

// May collect.
func (r *restorer) table(i int) {
	var (
		form                   vm.TableForm
		hasList, isDictionary  bool
		items, entries, erased int
	)
	r.flags(&hasList, &isDictionary, &form.OwnList, &form.OwnFields, &form.IsWeak, &form.IsFrozen)
	meta, layout := r.optional(vm.KindTable), noRoot
	if hasList {
		form.Size = r.number(vm.MaxListSize)
		form.Hint, form.Front, items = r.number(form.Size), r.number(form.Size), r.number(form.Size)
	}
	if isDictionary {
		form.Capacity, form.TopKey = r.number(vm.MaxCapacity), r.number(vm.MaxTopKey)
		entries = r.number(form.Capacity)
		erased, form.Skipped = r.number(entries), r.number(entries)
	} else {
		layout = r.optional(vm.KindLayout)
	}
	r.Furnish(r.object(i), r.resolve(layout), form, erased)
	r.SetMetatable(r.object(i), r.resolve(meta))
	if form.IsWeak {
		r.entries[i] = entryWeakTable
	}
	if form.IsFrozen {
		r.Tables().Freeze(r.object(i))
	}

	for n := range len(r.Keys(r.resolve(layout))) {
		v := r.value()
		r.SetField(r.object(i), n, v)
	}
	for n := range items {
		v := r.value()
		r.SetItem(r.object(i), n, v)
	}
	r.tableEntries(i, entries, erased)
}

// May collect.
func (r *restorer) tableEntries(i, count, erased int) {
	for range count {
		if key := r.unsigned(); key != valueNil {
			r.Push(r.valueFrom(key))
			v := r.value()
			r.check(r.AddEntry(r.object(i), r.Pop(), v))
		} else if erased--; erased >= 0 {
			fingerprint := binary.LittleEndian.Uint32(r.few(4))
			r.AddErased(r.object(i), fingerprint)
		} else {
			damaged("a table has more erased keys than it says")
		}
	}
}

// finishTables follows the contents of all objects. May collect.
func (r *restorer) finishTables() {
	r.addNewlyGranted()
	for i, e := range r.entries {
		if checkContext(r.ctx, i); e == entryTable || e == entryWeakTable || e == entryChangedLibrary && r.IsTable(r.object(i)) {
			r.FollowMode(r.object(i), e == entryWeakTable)
		}
	}
}

// coroutineSettings leaves the environment to be resolved. A hook needs the grant that sets one. May collect.
func (r *restorer) coroutineSettings() (settings vm.CoroutineSettings, environment raw.Root) {
	environment = r.optional(vm.KindTable)
	settings.HookMask = vm.HookMask(r.number(int(vm.HookCount)<<1 - 1))
	settings.HookCount, settings.Countdown = r.number(vm.MaxHookCount), r.number(vm.MaxCountdown+1)-1
	if editionOf(r.State).grants&stdlib.GrantDebug == 0 {
		settings = vm.CoroutineSettings{}
	}
	return settings, environment
}

// May collect.
func (r *restorer) coroutine(i int) {
	settings, environment := r.coroutineSettings()
	form, resumer := vm.CoroutineForm{CoroutineSettings: settings}, noRoot
	switch r.number(statusFailed) {
	case statusNormal:
		form.Status, resumer, form.Pcalls = vm.Normal, r.optional(vm.KindCoroutine), r.number(vm.MaxPcalls)
	case statusDead:
		form.Status = vm.Dead
	case statusFailed:
		form.Status, form.HasFailed, form.Error = vm.Dead, true, r.value()
	}
	form.Environment, form.Resumer = r.resolve(environment), r.resolve(resumer)
	b := r.Build(r.first+raw.Root(i), form)
	for n := range r.number(vm.MaxSavedSlots) + 1 {
		checkContext(r.ctx, n+1)
		r.call(&b, n == 0)
	}
	r.check(b.Finish())
}

// May collect.
func (r *restorer) call(b *vm.CoroutineBuilder, isFirst bool) {
	var call vm.Call
	function := noRoot
	if !isFirst {
		if function = r.rootOf(r.unsigned(), vm.KindClosure, vm.KindNative, vm.KindNone); r.resolve(function) == vm.Nil {
			fail(fmt.Errorf("%w: a coroutine is in a function of the library that is not granted", ErrNotRestorable))
		}
		call.Return, call.Want = vm.Return(r.number(math.MaxUint8)), r.number(math.MaxUint8)-1
		r.flags(&call.IsTail, &call.IsProtected, &call.HasFailed)
		call.Instruction, call.Varargs = r.number(bytecode.MaxInstructions), r.number(vm.MaxSavedSlots)
	}
	call.Slots = r.number(vm.MaxSavedSlots)
	placed, err := b.Add(r.resolve(function), call)
	r.check(err)
	for n := range call.Varargs {
		b.Set(placed.FirstVararg+n, r.value())
	}
	for n := range call.Slots {
		b.Set(placed.FirstSlot+n, r.value())
	}
	for range r.number(call.Slots) {
		r.check(b.MarkToClose(r.number(call.Slots)))
	}
}
