package persist

import (
	"slices"
	"strconv"

	"github.com/tenure/tenure/lua/internal/vm"
)

// library describes the objects that a new state has. A file refers to them by name, and leaves out the contents
// of the tables that are as they were.
//
// Nothing in a state marks them. They are found again by the paths that lead to them in a new state, and a table
// that has taken the place of one passes for it, changed.
type library struct {
	objects []libraryObject // the roots first
	tables  []int
	byName  map[string]int
	byValue map[any]int // a *vm.Native, or the Go value of a standard file
	layouts int         // the lasting ones
}

type libraryObject struct {
	// name is the first path to the object in a new state. Files hold it, so no release may change it.
	name    string
	kind    vm.Kind
	goValue any
	// Of a table.
	ownSlots int
	form     vm.TableForm
	keys     []string
	// links is a table's list and then its fields, a function's upvalues, or a file's metatable.
	links []link
}

// link is another object of the library, or else a constant.
type link struct {
	to                int // or -1
	isText, isInteger bool
	text              string
	integer           int64
	plain             vm.Value // any other constant
}

var libraryRootNames = [...]string{"_G", "(main)", "(registry)", "(string metatable)"}

// mainObject is the number of the main coroutine.
const mainObject = 1

func libraryRoots(s vm.Saving) [len(libraryRootNames)]vm.Value {
	return [...]vm.Value{s.Globals(), s.Main(), s.Registry(), *s.TypeMetatable(vm.TypeString)}
}

// describeLibrary takes a new state.
func describeLibrary(s vm.Saving) *library {
	l := &library{byName: map[string]int{}, byValue: map[any]int{}, layouts: len(s.LastingLayouts(0))}
	var found []vm.Value
	add := func(name string, v vm.Value) int {
		if i := slices.Index(found, v); i >= 0 {
			return i
		}
		o := libraryObject{name: name, kind: s.KindOf(v), goValue: goValueOf(s, v)}
		if o.kind == vm.KindTable {
			o.ownSlots, o.form, l.tables = s.OwnSlots(v), s.FormOf(v), append(l.tables, len(found))
		} else if o.goValue != nil {
			l.byValue[o.goValue] = len(found)
		}
		l.byName[name], l.objects, found = len(found), append(l.objects, o), append(found, v)
		return len(found) - 1
	}
	for i, root := range libraryRoots(s) {
		add(libraryRootNames[i], root)
	}
	for root := range libraryRoots(s) { // all that one reaches is named before any that only the next does
		next := len(found)
		for l.describe(s, root, found[root], add); next < len(found); next++ {
			l.describe(s, next, found[next], add)
		}
	}
	for i, o := range l.objects {
		if o.kind == vm.KindUserdata {
			l.objects[i].links = []link{{to: slices.Index(found, s.Metatable(found[i]))}}
		}
	}
	return l
}

func (l *library) describe(s vm.Saving, i int, v vm.Value, add func(name string, v vm.Value) int) {
	o := l.objects[i]
	linkTo := func(step string, v vm.Value) {
		if s.KindOf(v) <= vm.KindString {
			o.links = append(o.links, constantLink(s, v))
		} else if i == 0 {
			o.links = append(o.links, link{to: add(step[1:], v)})
		} else {
			o.links = append(o.links, link{to: add(o.name+step, v)})
		}
	}
	switch o.kind {
	case vm.KindNative:
		for n, upvalue := range s.Captured(v) {
			linkTo("#"+strconv.Itoa(n+1), upvalue)
		}
	case vm.KindTable:
		for n, item := range s.List(v) {
			linkTo("."+strconv.Itoa(n+1), item)
		}
		for n, key := range s.Keys(s.LayoutOf(v)) {
			o.keys = append(o.keys, string(s.Bytes(key)))
			linkTo("."+o.keys[n], s.Fields(v)[n])
		}
	}
	l.objects[i] = o
}

func constantLink(s vm.Saving, v vm.Value) link {
	if s.IsString(v) {
		return link{to: -1, isText: true, text: string(s.Bytes(v))}
	} else if n, isInt := s.AsInt(v); isInt {
		return link{to: -1, isInteger: true, integer: n}
	}
	return link{to: -1, plain: v}
}

func (k *link) isConstant(s vm.Saving, v vm.Value) bool {
	if k.isText {
		return s.IsString(v) && s.Text(v) == k.text
	} else if n, isInt := s.AsInt(v); isInt {
		return k.isInteger && n == k.integer
	}
	return !k.isInteger && v == k.plain
}

func goValueOf(s vm.Saving, v vm.Value) any {
	if s.KindOf(v) == vm.KindNative {
		return s.NativeOf(v)
	}
	return s.HostOf(v)
}

// inventory is what one state has of a library. It is good until the next collection.
type inventory struct {
	s vm.Saving
	*library
	found  []vm.Value // or nil
	intact []bool
}

func (l *library) findIn(s vm.Saving, w *workspace) inventory {
	in := inventory{s, l, zeroes(w.found[:], len(l.objects)), zeroes(w.intact[:], len(l.objects))}
	roots := libraryRoots(s)
	fixed := len(roots) - 1 // a script can change the last
	copy(in.found, roots[:fixed])
	for i := range fixed {
		in.examine(i)
	}
	in.claim(fixed, roots[fixed])
	return in
}

// claim reports whether v is object i, as it is from now on if it is the first that could be. It recurses no deeper
// than the library is large.
func (in *inventory) claim(i int, v vm.Value) bool {
	o := &in.objects[i]
	switch {
	case in.found[i] != vm.Nil:
		return in.found[i] == v
	case in.s.KindOf(v) != o.kind:
		return false
	case o.kind != vm.KindTable && goValueOf(in.s, v) != o.goValue:
		return false
	case o.kind == vm.KindTable && (in.s.OwnSlots(v) != o.ownSlots || slices.ContainsFunc(in.tables, func(t int) bool { return in.found[t] == v })):
		return false
	}
	in.found[i] = v
	in.examine(i)
	return true
}

func (in *inventory) follow(k *link, v vm.Value) bool {
	if k.to < 0 {
		return k.isConstant(in.s, v)
	}
	return in.claim(k.to, v)
}

func (in *inventory) examine(i int) {
	s, o, v, isIntact := in.s, &in.objects[i], in.found[i], true
	switch o.kind {
	case vm.KindTable:
		isIntact = in.examineTable(o, v)
	case vm.KindUserdata:
		isIntact = in.follow(&o.links[0], s.Metatable(v))
	case vm.KindNative:
		for n := range o.links {
			isIntact = in.follow(&o.links[n], s.Captured(v)[n]) && isIntact
		}
	}
	in.intact[i] = isIntact
}

func (in *inventory) examineTable(o *libraryObject, t vm.Value) bool {
	s := in.s
	keys, fields := s.Keys(s.LayoutOf(t)), s.Fields(t)
	isIntact := s.FormOf(t) == o.form && len(keys) == len(o.keys) && s.Metatable(t) == vm.Nil
	for n := range o.form.Size {
		isIntact = in.follow(&o.links[n], s.Tables().ListItem(t, int64(n+1))) && isIntact
	}
	for n, key := range o.keys {
		var v vm.Value
		if n < len(keys) && s.Text(keys[n]) == key {
			v = fields[n]
		} else {
			v, isIntact = s.Tables().RawGetField(t, key), false
		}
		isIntact = in.follow(&o.links[o.form.Size+n], v) && isIntact
	}
	return isIntact
}
