package persist

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/pattern"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Target is the host's side of a restore. An error from it is the restore's.
type Target interface {
	// Function gives the native for a name that a Source gave.
	Function(Name) (*vm.Native, error)
	// Userdata makes one, without its metatable. May collect.
	Userdata(class string, data []byte) (vm.Value, error)
	Keep(name string, v vm.Value)
	AddClass(name string, metatable vm.Value) error
	AddTask(innermost vm.Value, burnt vm.Fuel)
	SetSteps(int64)
}

// File is a saved state whose first block has been read.
type File struct {
	decoder
	saved   edition
	work    *workspace
	objects raw.Handle // see image
}

// Open starts to read a file. The caller must Close it.
func Open(ctx context.Context, from io.Reader) (f *File, err error) {
	work := workspaces.Get().(*workspace)
	f = &File{decoder: decoder{ctx: ctx, from: from, park: func(read func()) { read() }, buffer: work.blocks[0][:]}, work: work}
	defer catch(&err)
	f.readHeader()
	f.flags(&f.saved.compat)
	f.saved.grants = stdlib.Grant(f.number(int(stdlib.GrantAll)))
	return f, nil
}

// Close follows the last use of the file.
func (f *File) Close() { workspaces.Put(f.work) }

// IsCompat reports whether the state was in compat mode.
func (f *File) IsCompat() bool { return f.saved.compat }

type restorer struct {
	*File
	vm.Positions
	linker vm.Linker
	target Target

	library      *library
	oursAt       raw.Root // a list of the library's objects, as the state started with them
	isDeclared   []bool
	changed      []int // the library's tables that the file has the contents of
	first        raw.Root
	entries      []entry
	scratch      []byte
	spent, limit stats.Bytes // see allow
}

// Restore reads the rest of the file into a state from NewMachine, which after a failure is fit only to have its heap
// closed. It runs in a TryAsHost, and runs no script. May collect.
func (f *File) Restore(s *vm.State, options stdlib.Options, target Target) (err error) {
	defer catch(&err)
	r := &restorer{File: f, Positions: vm.Positions{Saving: s.Saving()}, linker: vm.Linker{Saving: s.Saving()}, target: target}
	f.park, r.entries, r.scratch = s.Blocking, f.work.entries[:0], f.work.text[:0]
	objects := r.number(math.MaxUint32)
	s.Thread().FitRoots(min(objects, 1<<16) + 16)
	s.Thread().WaiveMargin(true) // the saved state may have been within it
	r.holdLibrary(options)

	r.first = s.Thread().NextRoot()
	for i := range objects {
		checkContext(r.ctx, i)
		r.declare()
	}
	r.identities()
	for i := range r.entries {
		checkContext(r.ctx, i)
		r.contents(i)
	}
	r.finishTables()
	r.settings()
	r.lookups()
	r.hostRoots()
	r.finalizers()
	r.end()
	s.Thread().WaiveMargin(false)
	s.Thread().TruncateRoots(r.oursAt)
	s.Thread().FitRoots(0)
	return nil
}

func (r *restorer) check(err error) {
	if err != nil {
		damaged("%v", err)
	}
}

// allow accounts for Go memory that the file decides the size of. It may take as much as the heap's limit, and does
// not count against it: a state that fitted its limit must fit it again.
func (r *restorer) allow(n int) {
	if r.spent += stats.Bytes(n); r.spent <= max(r.limit, tenure.MiB) {
		return
	}
	heap, err := r.Thread().Heap().Stats(stats.WantMemory)
	if r.limit = heap.Memory.Limit; err != nil {
		fail(err)
	} else if r.spent > r.limit {
		fail(fmt.Errorf("%w: the saved state is larger than the limit of %v", tenure.ErrOutOfMemory, r.limit))
	}
}

// lentText gives bytes that last until its next call. May collect.
func (r *restorer) lentText() []byte {
	n := r.number(math.MaxInt32)
	r.allow(max(n-cap(r.scratch), 0))
	r.scratch = r.appendBytes(r.scratch[:0], n)
	return r.scratch
}

// text gives one that may be kept. May collect.
func (r *restorer) text() string {
	text := r.lentText()
	r.allow(len(text))
	return string(text)
}

func (r *restorer) object(i int) vm.Value { return r.Thread().Root(r.first + raw.Root(i)) }

// rootOf takes the number of an object that has been declared. It is of a kind, or is withheld.
func (r *restorer) rootOf(n uint64, kinds ...vm.Kind) raw.Root {
	if n >= uint64(len(r.entries)) {
		damaged("there is no object %d", n)
	}
	v := r.object(int(n))
	for _, kind := range kinds {
		if r.KindOf(v) == kind {
			return r.first + raw.Root(n)
		}
	}
	damaged("object %d is of the wrong kind", n)
	return 0
}

// May collect, before it gives the object.
func (r *restorer) reference(kinds ...vm.Kind) vm.Value {
	return r.Thread().Root(r.rootOf(r.unsigned(), kinds...))
}

// optional reads a reference to an object or to none, and gives what resolve takes. May collect.
func (r *restorer) optional(kind vm.Kind) raw.Root {
	n := r.unsigned()
	if n == 0 {
		return noRoot
	}
	return r.rootOf(n-1, kind, vm.KindNone)
}

const noRoot raw.Root = -1

func (r *restorer) resolve(at raw.Root) vm.Value {
	if at == noRoot {
		return vm.Nil
	}
	return r.Thread().Root(at)
}

// May collect.
func (r *restorer) value() vm.Value { return r.valueFrom(r.unsigned()) }

// valueFrom takes the number that a value starts with. May collect.
func (r *restorer) valueFrom(n uint64) vm.Value {
	switch {
	case n&1 == valueObject:
		if n >>= 1; n >= uint64(len(r.entries)) || r.entries[n] == entryLayout || r.entries[n] == entryPrototype {
			damaged("object %d is not a value", n)
		}
		return r.object(int(n))
	case n&3 == valueInteger:
		return r.Int(unzigzag(n >> 2))
	case n == valueNil:
		return vm.Nil
	case n == valueFalse || n == valueTrue:
		return vm.Bool(n == valueTrue)
	case n == valueFloat:
		return vm.Float(number.FlipNaN(math.Float64frombits(r.fixed())))
	case n == valueWideInteger:
		return r.Int(int64(r.fixed()))
	case n == valueLight:
		return raw.Immediate(r.fixed())
	default:
		damaged("%d is not a value", n)
		return vm.Nil
	}
}

// maxIdentity leaves room for more than a state can ever make.
const maxIdentity = 1 << 62

// May collect.
func (r *restorer) identities() {
	last := 0
	for i := range r.number(len(r.entries)) {
		checkContext(r.ctx, i)
		last += 1 + r.number(maxIdentity)
		n := r.number(len(r.entries) - 1)
		if last < 0 || last > maxIdentity || r.entries[n] == entryLayout || r.entries[n] == entryPrototype {
			damaged("an identity is out of place")
		}
		r.SetIdentity(r.object(n), raw.Identity(last))
	}
	r.Thread().SkipIdentities(raw.Identity(last + r.number(maxIdentity-last)))
}

// May collect.
func (r *restorer) settings() {
	for _, t := range typesWithMetatables {
		meta := r.optional(vm.KindTable)
		*r.TypeMetatable(t) = r.resolve(meta)
	}
	settings, environment := r.coroutineSettings()
	settings.Environment = r.resolve(environment)
	r.SetSettings(r.Main(), settings)

	var (
		library                  stdlib.Settings
		isStopped, isIncremental bool
	)
	r.flags(&isStopped, &isIncremental, &library.Warnings)
	r.Pause, r.StepMultiplier = int(int32(r.signed())), int(int32(r.signed()))
	library.StepCredit = stats.Bytes(r.number(math.MaxInt64 / 2))
	library.Unburnt = r.number(pattern.MaxUnburnt)
	for i := range library.Generator {
		library.Generator[i] = r.fixed()
	}
	library.Clock = time.Duration(r.number(math.MaxInt64))
	for i := range library.Buffering {
		library.Buffering[i] = uint8(r.number(int(stdlib.MaxBuffering)))
	}
	library.Unread = []byte(r.text())
	library.Apply(r.State)
	if isStopped {
		r.Collector().SetStopped(true)
	}
	if isIncremental {
		r.Collector().SetIncremental(true)
	}
}

// May collect.
func (r *restorer) lookups() {
	var known vm.Lookups
	for i := range known.Decoded {
		known.Decoded[i] = r.resolve(r.optional(vm.KindPrototype))
	}
	known.Bytes = r.number(math.MaxInt32)
	for range r.number(vm.MaxLookups) {
		known.Names = append(known.Names, vm.Lookup{
			Prototype: r.reference(vm.KindPrototype), Instruction: r.number(math.MaxInt32),
			Source: uint8(r.number(math.MaxUint8)), Index: uint8(r.number(math.MaxUint8)), Kind: r.text(), Name: r.text(),
		})
	}
	r.check(r.SetLookups(known))
}

const (
	rootSize = 96 // in Go, of a handle and what the host has beside it
	maxSteps = 1 << 62
)

// May collect.
func (r *restorer) hostRoots() {
	r.target.SetSteps(int64(r.number(maxSteps)))
	for range r.number(math.MaxUint32) {
		r.allow(rootSize)
		name := r.text()
		r.target.Keep(name, r.value())
	}
	for range r.number(math.MaxUint32) {
		r.allow(rootSize)
		name := r.text()
		if err := r.target.AddClass(name, r.reference(vm.KindTable)); err != nil {
			fail(err)
		}
	}
	r.tasks()
}

// May collect.
func (r *restorer) tasks() {
	first, burnt := r.Thread().NextRoot(), []vm.Fuel(nil)
	for range r.number(len(r.entries)) {
		r.allow(rootSize)
		r.Thread().PushRoot(r.reference(vm.KindCoroutine))
		burnt = append(burnt, vm.Fuel(r.number(maxSteps)))
	}
	taken := numbering{spare: r.work.pages[:]}
	for i := range burnt {
		innermost := r.Thread().Root(first + raw.Root(i))
		r.check(r.CheckTask(innermost, taken.add))
		r.target.AddTask(innermost, burnt[i])
	}
	r.Thread().TruncateRoots(first)
}

// finalizers comes after all that may allocate, since a finalizer that is due would run to make room. May collect.
func (r *restorer) finalizers() {
	first := r.Thread().NextRoot()
	for range r.number(len(r.entries)) {
		r.Thread().PushRoot(r.reference(vm.KindTable, vm.KindUserdata, vm.KindNone))
	}
	hasQueued := r.Thread().NextRoot() > first
	for r.Thread().NextRoot() > first { // the last to be added is the first to be queued
		r.addFinalizer(r.Thread().PopRoot())
	}
	if hasQueued {
		r.Thread().QueueAllFinalizers()
	}
	for range r.number(len(r.entries)) {
		r.addFinalizer(r.reference(vm.KindTable, vm.KindUserdata, vm.KindNone))
	}
}

// May collect.
func (r *restorer) addFinalizer(obj vm.Value) {
	if obj != vm.Nil && !r.Thread().TryAddFinalizer(obj.Ref()) {
		r.AddFinalizer(obj)
	}
}
