package persist

import (
	"cmp"
	"context"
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

func (w *saver) settings() {
	for _, t := range typesWithMetatables {
		w.optional(*w.TypeMetatable(t))
	}
	w.coroutineSettings(w.CoroutineFormOf(w.Main()).CoroutineSettings)
	library := stdlib.SettingsOf(w.State)
	w.flags(w.Collector().IsStopped(), w.Collector().IsIncremental(), library.Warnings)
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
