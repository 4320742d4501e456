package persist

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Source is the host's side of a save.
type Source struct {
	Kept, Classes []Named // a class has its metatable
	Tasks         []Task
	Steps         int64
	// NameOf names a *vm.Native or the Go value of a userdata, or says what it is, if it cannot be saved.
	NameOf func(goValue any) (Name, error)
	// DataOf gives what stands for the Go value of a userdata. The state is parked while it runs.
	DataOf func(goValue any) ([]byte, error)
}

// Named is a value that the host holds.
type Named struct {
	Name   string
	Handle raw.Handle
}

// Task is a call that has not ended.
type Task struct {
	Innermost raw.Handle
	Burnt     vm.Fuel
}

// graph is the objects of a save. It holds weak references as if they were strong, since a script can still follow them.
type graph struct {
	vm.Positions
	ctx    context.Context
	source *Source
	work   *workspace

	library *library
	tables  []int // the library's numbers for the first objects, which are its tables
	first   raw.Root
	entries []entry
	numbers numbering
	epoch   uint64 // of the heap, when it was numbered
	// Objects with finalizers. They follow the others among the roots, once those are all there.
	queued, waiting int

	calls     []vm.CallOnStack // of the last coroutine to be described
	hasWeak   bool
	unlisted  []vm.Value // the library's functions and files that only an intact table may lead to, and that are not as new
	reachPart func(vm.Value)
}

// unsaveable is the failure for an object.
type unsaveable struct {
	object int
	what   error
}

// checkEvery is how many objects are handled between two looks at the context.
const checkEvery = 1 << 12

func checkContext(ctx context.Context, object int) {
	if object%checkEvery == 0 && ctx.Err() != nil {
		fail(ctx.Err())
	}
}

func (g *graph) object(i int) vm.Value { return g.Thread().Root(g.first + raw.Root(i)) }

func (g *graph) held(h raw.Handle) vm.Value {
	v, _ := g.Thread().LoadHandle(h) // the host holds it
	return v
}

// list finds and numbers the objects. May collect, before it starts.
func (g *graph) list() {
	g.reachPart = g.reach
	bad := g.walk()
	if bad != nil && g.hasWeak { // it may be garbage
		g.Thread().TruncateRoots(g.first)
		g.Collect()
		bad = g.walk()
	}
	g.numbers.assign(g.object)
	if g.epoch = g.Thread().Epoch(); bad != nil {
		g.refuse(bad.object, bad.what)
	}
}

func (g *graph) refuse(object int, what error) {
	fail(fmt.Errorf("%w: %w, at %s", ErrNotSaveable, what, g.pathTo(object)))
}

// follow comes after the state has been parked. May collect.
func (g *graph) follow() {
	if g.EndGuard(); g.epoch != g.Thread().Epoch() {
		g.numbers, g.epoch = numbering{}, g.Thread().Epoch()
		for i := range g.entries {
			g.numbers.add(g.object(i))
		}
		g.numbers.assign(g.object)
	}
}

func (g *graph) walk() *unsaveable {
	g.tables, g.unlisted, g.entries, g.calls = make([]int, 0, len(g.library.tables)), nil, g.work.entries[:0], g.work.calls[:0]
	g.numbers = numbering{spare: g.work.pages[:], numbers: g.work.numbers[:0]}
	g.EndGuard()
	g.reachLibrary()
	for _, layout := range g.LastingLayouts(g.library.layouts) {
		g.reach(layout)
	}
	g.eachRoot(func(v vm.Value, _, _ string) { g.reach(v) })
	if bad := g.expandFrom(0); bad != nil {
		return bad
	}
	return g.reachFinalizable()
}

func (g *graph) reachLibrary() {
	in := g.library.findIn(g.Saving, g.work)
	for _, i := range g.library.tables {
		if in.found[i] != vm.Nil {
			g.reach(in.found[i])
			if g.tables, g.entries[len(g.tables)] = append(g.tables, i), entryChangedLibrary; in.intact[i] {
				g.entries[len(g.tables)-1] = entryLibrary
			}
		}
	}
	for i, v := range in.found {
		if v != vm.Nil && g.library.objects[i].kind != vm.KindTable && (!in.intact[i] || g.Thread().KnownIdentity(v.Ref()) != 0) {
			g.unlisted = append(g.unlisted, v)
		}
	}
}

// eachRoot visits those that are not the library's tables, each with the two parts of its name in a path.
func (g *graph) eachRoot(visit func(v vm.Value, what, name string)) {
	for _, kept := range g.source.Kept {
		visit(g.held(kept.Handle), "the kept value", kept.Name)
	}
	for _, task := range g.source.Tasks {
		visit(g.held(task.Innermost), "a task", "")
	}
	for _, class := range g.source.Classes {
		visit(g.held(class.Handle), "the metatable of class", class.Name)
	}
	for _, t := range typesWithMetatables {
		visit(*g.TypeMetatable(t), "the metatable of type", t.String())
	}
	visit(g.CoroutineFormOf(g.Main()).Environment, "the main coroutine's environment", "")
}

// reachFinalizable leaves out a userdata that cannot be saved if it is garbage, as a file is that was dropped unclosed.
// Its finalizer is for this state to run.
func (g *graph) reachFinalizable() *unsaveable {
	next := len(g.entries)
	for _, v := range g.unlisted {
		g.reach(v)
	}
	queued, waiting := g.Thread().Finalizable()
	for _, list := range [...][]vm.Value{queued, waiting} {
		for _, v := range list {
			if g.KindOf(v) == vm.KindTable {
				g.reach(v)
			} else if _, _, err := g.nameOf(v); err == nil {
				g.reach(v)
			}
		}
	}
	if bad := g.expandFrom(next); bad != nil {
		return bad
	}
	hold := func(list []vm.Value) (n int) {
		for _, v := range list {
			if g.numbers.has(v) {
				g.Thread().PushRoot(v)
				n++
			}
		}
		return n
	}
	g.queued = hold(queued)
	g.waiting = hold(waiting)
	return nil
}

// reach lists an object after all that it takes to make it. It recurses only as deep as a layout has keys, or as
// functions nest.
func (g *graph) reach(v vm.Value) {
	if !v.IsRef() {
		return
	}
	kind := g.KindOf(v)
	if kind == vm.KindNone || !g.numbers.add(v) {
		return
	}
	switch kind {
	case vm.KindLayout:
		rest, key := g.SplitLayout(v)
		g.reach(rest)
		g.reach(key)
	case vm.KindClosure:
		g.reach(g.PrototypeOf(v))
	case vm.KindPrototype:
		g.reach(g.Source(v))
		g.reachAll(g.Children(v))
		g.reachAll(g.Literals(v))
	}
	if len(g.entries) == math.MaxUint32 {
		fail(fmt.Errorf("%w: it has more than %d objects", ErrNotSaveable, len(g.entries)))
	}
	g.Thread().PushRoot(v)
	g.entries = append(g.entries, entryOfKind[kind])
}

// entryOfKind holds until expandFrom has looked at the object.
var entryOfKind = [...]entry{
	vm.KindLayout: entryLayout, vm.KindPrototype: entryPrototype, vm.KindString: entryString, vm.KindCell: entryCell,
	vm.KindClosure: entryClosure, vm.KindNative: entryBuiltin, vm.KindUserdata: entryHostUserdata, vm.KindCoroutine: entryCoroutine,
	vm.KindTable: entryTable,
}

func (g *graph) reachAll(values []vm.Value) {
	for _, v := range values {
		g.reach(v)
	}
}

func (g *graph) expandFrom(next int) *unsaveable {
	for ; next < len(g.entries); next++ {
		checkContext(g.ctx, next)
		var err error
		switch v := g.object(next); {
		case g.entries[next] == entryBuiltin || g.entries[next] == entryHostUserdata:
			g.entries[next], _, err = g.nameOf(v)
		case v == g.Main():
			g.entries[next] = entryLibrary
		}
		if err == nil {
			err = g.eachPart(next, g.reachPart)
		}
		if err != nil {
			return &unsaveable{next, err}
		}
	}
	return nil
}

// nameOf gives the entry and the name of a native function or a userdata.
func (g *graph) nameOf(v vm.Value) (entry, Name, error) {
	goValue := goValueOf(g.Saving, v)
	native, isNative := goValue.(*vm.Native)
	if isNative || stdlib.IsStandardFile(goValue) {
		if i, ok := g.library.byValue[goValue]; ok && len(g.library.objects[i].links) == 0 {
			return entryLibrary, Name{Function: g.library.objects[i].name}, nil
		} else if ok {
			return entryChangedLibrary, Name{Function: g.library.objects[i].name}, nil
		}
	}
	if isNative && native.Name != "" {
		return entryBuiltin, Name{Function: native.Name}, nil
	} else if name, known, err := stdlib.NameOfHost(goValue); known {
		return entryLibraryUserdata, Name{Function: name}, err
	}
	name, err := g.source.NameOf(goValue)
	switch {
	case !isNative:
		return entryHostUserdata, name, err
	case name.Class != "":
		return entryMethod, name, err
	}
	return entryHostFunction, name, err
}

var errCoroutine = errors.New("a coroutine that is in the middle of Go code")

// eachPart visits the values that the file has in an object's contents.
func (g *graph) eachPart(i int, visit func(vm.Value)) error {
	each := func(values []vm.Value) {
		for _, v := range values {
			if v.IsRef() {
				visit(v)
			}
		}
	}
	v := g.object(i)
	if g.entries[i] == entryLibrary || g.entries[i] <= entryPrototype {
		return nil
	}
	switch g.KindOf(v) {
	case vm.KindCell, vm.KindClosure, vm.KindNative:
		each(g.Captured(v))
	case vm.KindUserdata:
		visit(g.Metatable(v))
	case vm.KindTable:
		visit(g.Metatable(v))
		visit(g.LayoutOf(v))
		each(g.List(v))
		each(g.Fields(v))
		g.eachEntry(v, visit)
	case vm.KindCoroutine:
		return g.eachOnStack(v, visit)
	}
	return nil
}

// eachEntry passes over removed keys, as the collector does.
func (g *graph) eachEntry(t vm.Value, visit func(vm.Value)) {
	entries := g.Entries(t)
	for i := 0; i < len(entries); i += 2 {
		if key, v := entries[i], entries[i+1]; v != vm.Nil {
			visit(key)
			visit(v)
		}
	}
	g.hasWeak = g.hasWeak || g.Metatable(t) != vm.Nil && g.FormOf(t).IsWeak
}

func (g *graph) eachOnStack(co vm.Value, visit func(vm.Value)) error {
	if !g.describeCalls(co) {
		return errCoroutine
	}
	form, stack := g.CoroutineFormOf(co), g.Stack(co)
	visit(form.Environment)
	visit(form.Error)
	visit(form.Resumer)
	for _, call := range g.calls {
		if call.Function > 0 {
			visit(stack[call.Function])
		}
		for _, v := range stack[call.FirstVararg:][:call.Varargs] {
			visit(v)
		}
		for at := call.FirstSlot; at < call.FirstSlot+call.Slots; at++ {
			if at != call.Stale {
				visit(stack[at])
			}
		}
	}
	return nil
}

func (g *graph) describeCalls(co vm.Value) bool {
	var err error
	g.calls, err = g.AppendCalls(g.calls[:0], co)
	return err == nil
}
