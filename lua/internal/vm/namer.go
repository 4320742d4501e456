package vm

import (
	"fmt"
	"sort"
	"strconv"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

// keyExcerpt is more of a key than a snapshot keeps, so that the snapshot can mark the cut.
const keyExcerpt = 80

// namer gives one snapshot the script's own names. Objects may be half made, but nothing changes.
type namer struct {
	*State
	codes map[raw.Ref]*codeNames
	keys  [256]struct { // the text of recent keys, by address
		key  Value
		text string
	}

	coroutine Value        // whose frames these are
	calls     []namedFrame // innermost first
}

// codeNames is what a snapshot needs of a function's bytecode.
type codeNames struct {
	label    string
	upvalues []bytecode.Upvalue
	locals   []bytecode.Local
	decoded  bool
	active   map[addr][]bytecode.Local // by pc
}

type namedFrame struct {
	first, base, pc addr // first is where its function was called
	varargs         bool
}

// isA compares the bits of the header between the flags and the tag.
func (m memory) isA(obj Value, b raw.Blueprint) bool {
	return uint16(m.load(addr(obj))>>8) == uint16(b.Header()>>8)
}

func (n *namer) Special(which raw.Special) (trace.RootKind, string) {
	switch i := int(which); {
	case i == specialGlobals:
		return trace.RootGlobals, "_G"
	case i == specialRegistry:
		return trace.RootSpecial, "registry"
	case i == specialMain || i == specialHostMain:
		return trace.RootCoroutine, "main"
	case i == specialError:
		return trace.RootSpecial, "the error being raised"
	case i >= specialMetas && i < specialTypeNames:
		return trace.RootSpecial, Type(i-specialMetas).String() + " metatable"
	}
	return trace.RootSpecial, "interpreter"
}

func (n *namer) Label(ref raw.Ref) string {
	switch obj := ref.Value(); {
	case n.tagOf(obj) >= tagFrozenTable:
	case obj == n.Main():
		return "main"
	case n.tagOf(obj) == tagThread:
		if calls := n.framesOf(obj); len(calls) > 0 {
			return n.labelOf(n.codeOf(n.load(calls[len(calls)-1].base - word)))
		}
	case n.isA(obj, newCode):
		return n.labelOf(obj)
	default:
		return n.labelOf(n.codeOf(obj))
	}
	return ""
}

func (n *namer) labelOf(code Value) string {
	if code == Nil {
		return ""
	}
	return n.namesOf(code).label
}

func (n *namer) namesOf(code Value) *codeNames {
	names := n.codes[code.Ref()]
	if names == nil {
		place := n.briefSource(code)
		if line := *n.u32(addr(code) + codeLines); line != 0 {
			place = fmt.Sprintf("%s:%d", place, line)
		}
		names = &codeNames{label: fmt.Sprintf("%s (%s)", n.functionName(code), place)}
		n.codes[code.Ref()] = names
	}
	return names
}

func (n *namer) variablesOf(code Value) *codeNames {
	names := n.namesOf(code)
	if !names.decoded {
		names.decoded = true
		record := n.get(code, codeRecord)
		// The linker wrote it, and without names a snapshot is still good.
		names.upvalues, names.locals, _ = bytecode.DecodeVariables(n.bytes(addr(record)+bytesData, n.length(record)))
	}
	return names
}

// Layout is the shape, where that names an object's slots.
func (n *namer) Layout(ref, owner raw.Ref) profile.Layout {
	const unnamed, bare = 1, 2
	obj, table := ref.Value(), ref.Value()
	switch tag := n.tagOf(obj); {
	case tag >= tagFrozenTable:
		if n.get(obj, tableShape) == n.rootShape {
			return bare
		}
	case n.isA(obj, newVector):
		table = owner.Value()
	case tag == tagClosure || tag == tagThread || n.isA(obj, newCode):
		return 0
	default:
		return unnamed
	}
	if n.IsTable(table) && n.get(table, tableFields) == obj {
		return profile.Layout(n.get(table, tableShape))
	}
	return unnamed
}

func (n *namer) References(ref, owner raw.Ref, at []raw.Offset, list []trace.Reference) ([]trace.Reference, bool) {
	obj, kept := ref.Value(), 0
	if n.tagOf(obj) >= tagFrozenTable {
		return n.nameInTable(obj, at, list), true
	}
	for i, slot := range at {
		if list[kept] = list[i]; n.name(obj, owner.Value(), addr(slot), &list[kept]) {
			kept++
		}
	}
	return list[:kept], true
}

// nameInTable leaves out the references by which a table says that it holds its own slots, or has no fields.
func (n *namer) nameInTable(table Value, at []raw.Offset, list []trace.Reference) []trace.Reference {
	kept, keys := 0, n.keysIn(table, table)
	for i, slot := range at {
		offset, r := addr(slot)-addr(table), &list[kept]
		r.To, r.Weak = list[i].To, list[i].Weak
		switch {
		case offset >= slotsData:
			n.nameSlot(keys, offset, r)
		case offset == tableMeta:
			r.Kind, r.Name = trace.RefProperty, "metatable"
		case Value(r.To) == table, Value(r.To) == n.rootShape:
			continue
		}
		kept++
	}
	return list[:kept]
}

// name fills in r for a slot of anything but a table, and reports whether it belongs in the snapshot.
func (n *namer) name(obj, owner Value, slot addr, r *trace.Reference) bool {
	switch tag := n.tagOf(obj); {
	case tag == tagUserdata && slot-addr(obj) == userdataMeta:
		r.Kind, r.Name = trace.RefProperty, "metatable"
	case tag == tagUserdata:
		r.Kind, r.Name = trace.RefProperty, "user value "+strconv.Itoa(int((slot-addr(obj)-userdataValues)/word)+1)
	case tag == tagClosure && slot-addr(obj) >= closureCells:
		n.nameUpvalue(n.variablesOf(n.codeOf(obj)).upvalues, int((slot-addr(obj)-closureCells)/word), r)
	case tag == tagNative:
		n.nameUpvalue(nil, int((slot-addr(obj)-nativeUpvalues)/word), r)
	case tag == tagThread:
		n.nameOnStack(obj, slot, r)
	case n.isA(obj, newVector):
		n.nameSlot(n.keysIn(obj, owner), slot-addr(obj), r)
	case n.isA(obj, newHash) && slot-addr(obj) >= hashData && !n.isA(owner, newShape) && !n.Tables().isWeakRecord(owner):
		n.nameInHash(obj, slot, r)
	case r.Weak: // an inline cache, a shape's transition, or the record of weak tables
		return false
	}
	return true
}

func (n *namer) nameUpvalue(upvalues []bytecode.Upvalue, i int, r *trace.Reference) {
	if r.Kind = trace.RefUpvalue; i < len(upvalues) {
		r.Name = upvalues[i].Name
	}
	if r.Name == "" {
		r.Name = strconv.Itoa(i + 1)
	}
}

// keysIn lends the keys of a table's fields, if it is holder that has them.
func (n *namer) keysIn(holder, table Value) []Value {
	if !n.IsTable(table) || n.get(table, tableFields) != holder {
		return nil
	}
	shape := n.get(table, tableShape)
	if count := n.Tables().fieldCount(shape); count > 0 {
		return n.Tables().keysOf(shape)[:count]
	}
	return nil
}

// nameSlot names a slot of a table's list, or of the fields that have these keys.
func (n *namer) nameSlot(keys []Value, offset addr, r *trace.Reference) {
	if i := int((offset - slotsData) / word); i < len(keys) {
		r.Kind, r.Name = trace.RefField, n.keyText(keys[i])
	} else {
		r.Kind, r.Index = trace.RefIndex, int64(i+1)
	}
}

func (n *namer) nameInHash(hash Value, slot addr, r *trace.Reference) {
	if (slot-addr(hash)-hashData)%entrySize == 0 {
		r.Kind = trace.RefKey
		return
	}
	key := n.load(slot - word)
	if index, isInt := n.AsInt(key); isInt {
		r.Kind, r.Index = trace.RefIndex, index
		return
	}
	switch r.Kind = trace.RefEntry; {
	case n.IsString(key):
		r.Kind, r.Name = trace.RefField, n.keyText(key)
	case key.IsFloat():
		r.Name = strconv.FormatFloat(key.Float(), 'g', -1, 64)
	case key == True || key == False:
		r.Name = strconv.FormatBool(key == True)
	default:
		r.Name = n.State.Type(key).String()
	}
}

func (n *namer) keyText(key Value) string {
	recent := &n.keys[addr(key)/(2*word)%addr(len(n.keys))]
	if recent.key != key {
		recent.key, recent.text = key, string(n.bytes(addr(key)+stringData, min(n.length(key), keyExcerpt)))
	}
	return recent.text
}

func (n *namer) framesOf(co Value) []namedFrame {
	if n.coroutine != co {
		n.coroutine, n.calls = co, n.calls[:0]
		for c := n.topFrame(co); c.isCall(); c = n.below(c) {
			record := n.record(c.frame)
			f := namedFrame{first: c.base - word, base: c.base, pc: c.pc}
			if record.flags&hasVarargs != 0 && n.IsLuaFunction(n.load(f.first)) {
				f.first, f.varargs = n.destination(c.base, record), true
			}
			n.calls = append(n.calls, f)
		}
	}
	return n.calls
}

func (n *namer) nameOnStack(co Value, slot addr, r *trace.Reference) {
	stack, _ := n.stacksOf(co)
	if slot-stack >= slots(n.t.Context(co.Ref()).Top()) {
		n.nameInContext(co, n.load(slot), r)
		return
	}
	r.Kind = trace.RefTemporary
	calls := n.framesOf(co)
	i := sort.Search(len(calls), func(i int) bool { return calls[i].first <= slot })
	if i == len(calls) {
		return
	}
	f := calls[i]
	code := n.codeOf(n.load(f.base - word))
	if r.Function = n.labelOf(code); code == Nil {
		return
	}
	if f.varargs && slot > f.first && slot < f.base-word {
		r.Kind, r.Name = trace.RefLocal, "..."
	}
	for _, local := range n.activeAt(code, f.pc) {
		if f.base+addr(local.Register)*word == slot {
			r.Kind, r.Name = trace.RefLocal, local.Name
		}
	}
}

func (n *namer) nameInContext(co, target Value, r *trace.Reference) {
	switch c := n.t.Context(co.Ref()); target {
	case c.Local(localResumer):
		r.Kind, r.Name = trace.RefProperty, "resumer"
	case c.Local(localError):
		r.Kind, r.Name = trace.RefProperty, "error"
	}
}

func (n *namer) activeAt(code Value, pc addr) []bytecode.Local {
	names := n.variablesOf(code)
	active, known := names.active[pc]
	if known || !n.holds(code, pc) {
		return active
	}
	var at bytecode.PC
	for a := addr(code) + codeStream; a+n.instruction(a).size() <= pc; a += n.instruction(a).size() {
		at++
	}
	for _, local := range names.locals {
		if local.Start <= at && at < local.End {
			active = append(active, local)
		}
	}
	if names.active == nil {
		names.active = map[addr][]bytecode.Local{}
	}
	names.active[pc] = active
	return active
}
