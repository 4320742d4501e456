package analyser

import (
	"cmp"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Loader is a trace.Sink that describes one snapshot to a graph.Builder. It takes the snapshot's records
// and the definitions that they use, and ignores others.
type Loader struct {
	b           *graph.Builder
	definitions trace.Definitions
	types       map[trace.TypeID]graph.TypeID
	sites       map[trace.StackID]graph.SiteID

	// specials wait, so that an object that the guest can name is not shown as the runtime's.
	specials []trace.Root
	// Roots come in long runs of one name. The zero Root is a special, and so matches none.
	lastRoot      trace.Root
	lastRootLabel graph.Label

	holder     string      // the label of the current object
	outermost  string      // the function of its first local
	charge     stats.Bytes // its charge, which becomes a node once its references are done
	charges    graph.ID    // nodes so far
	chargeType graph.TypeID
}

// NewLoader gives a Loader for b.
func NewLoader(b *graph.Builder) *Loader {
	return &Loader{b: b, types: map[trace.TypeID]graph.TypeID{}, sites: map[trace.StackID]graph.SiteID{}}
}

// Write returns the Builder's errors, and never unwinds its caller, which may have stopped a heap.
func (l *Loader) Write(record trace.Record) (err error) {
	defer graph.Catch(&err)
	if err := l.definitions.Write(record); err != nil {
		return err
	}
	switch r := record.(type) {
	case *trace.Root:
		l.addRoot(r)
	case *trace.Object:
		l.addObject(r)
	case *trace.References:
		l.addReferences(r.References)
	case *trace.SnapshotEnd:
		l.endObject()
		for _, special := range l.specials {
			l.b.Root(graph.ID(special.Object), l.b.Label(rootName(&special)))
		}
		l.b.Omit(graph.Count{Objects: r.UnreachableObjects, Bytes: r.UnreachableBytes})
	}
	return nil
}

func (l *Loader) addRoot(r *trace.Root) {
	switch r.Holder {
	case trace.RootGlobals:
		l.b.Globals(graph.ID(r.Object))
	case trace.RootSpecial:
		l.b.Charge(128)
		l.specials = append(l.specials, *r)
	case trace.RootCharge:
		l.b.Root(l.addCharge(r.Charge), l.b.Label(rootName(r)))
	default:
		if r.Holder != l.lastRoot.Holder || r.Name != l.lastRoot.Name || r.Function != l.lastRoot.Function {
			l.lastRoot, l.lastRootLabel = *r, l.b.Label(rootName(r))
		}
		l.b.Root(graph.ID(r.Object), l.lastRootLabel)
	}
}

func rootName(r *trace.Root) graph.Name {
	name := graph.Name{Kind: graph.Holder, Text: named(r.Holder.String(), r.Name)}
	if r.Function != "" {
		name.Owner = "in " + r.Function
	}
	switch r.Holder {
	case trace.RootSpecial:
		name.Text = named("the runtime's root", r.Name)
	case trace.RootCoroutine:
		name.Text = named("running coroutine", r.Name)
	case trace.RootHandle:
		if name.Text = named("the host's handle", r.Name); r.Name == "" {
			name.Kind = graph.Temporary
		}
	case trace.RootCharge:
		name.Text = named("the host's charge", r.Name)
	case trace.RootLocal:
		name.Kind, name.Text = graph.Temporary, named("a scoped handle of thread", r.Name)
		if r.Name == "" {
			name.Text = "a scoped handle"
		}
	case trace.RootTemporary:
		name.Kind, name.Text = graph.Temporary, named("a temporary", r.Name)
	case trace.RootFinalizer:
		name.Kind, name.Text = graph.Temporary, "the queue of finalizers"
	}
	return name
}

func named(noun, name string) string {
	if name == "" {
		return noun
	}
	return noun + " '" + name + "'"
}

// A charge's node has an id that no offset in a heap can have.
func (l *Loader) nextCharge() graph.ID { return 1<<63 | l.charges<<3 }

func (l *Loader) addCharge(bytes stats.Bytes) graph.ID {
	if l.chargeType == 0 {
		l.chargeType = l.b.Type(graph.Type{Name: "host charge", Auxiliary: true})
	}
	id := l.nextCharge()
	l.charges++
	l.b.Object(id, l.chargeType, bytes)
	return id
}

func (l *Loader) endObject() {
	if l.charge != 0 {
		l.b.Reference(l.nextCharge(), l.b.Label(graph.Name{Kind: graph.Hidden, Text: "charge"}))
		l.addCharge(l.charge)
		l.charge = 0
	}
}

func (l *Loader) addObject(o *trace.Object) {
	l.endObject()
	typ, ok := l.types[o.Type]
	if !ok {
		t := l.definitions.Type(o.Type)
		typ = l.b.Type(graph.Type{Name: t.Name, Part: t.Part})
		l.types[o.Type] = typ
	}
	l.b.Object(graph.ID(o.ID), typ, o.Size)
	if o.Stack != 0 {
		l.b.AllocatedAt(l.site(o.Stack), float64(o.Weight)/float64(max(o.Size, 1)))
	}
	l.holder, l.outermost, l.charge = o.Label, "", o.Charge
	l.addReferences(o.References)
}

func (l *Loader) site(id trace.StackID) graph.SiteID {
	site, ok := l.sites[id]
	if !ok {
		site = l.b.Site(graph.Site{Stack: framesOf(l.definitions.Frames(id))})
		l.sites[id] = site
	}
	return site
}

func framesOf(functions []trace.Function) []graph.Frame {
	frames := make([]graph.Frame, len(functions))
	for i, f := range functions {
		frames[i] = graph.Frame{Function: f.Name, File: f.File, Line: f.Line}
	}
	return frames
}

func (l *Loader) addReferences(references []trace.Reference) {
	for i := range references {
		r := &references[i]
		if r.Kind == trace.RefIndex && !r.Weak {
			l.b.Reference(graph.ID(r.To), l.b.IndexLabel(r.Index))
		} else {
			l.b.Reference(graph.ID(r.To), l.b.Label(l.referenceName(r)))
		}
	}
}

func (l *Loader) referenceName(r *trace.Reference) graph.Name {
	if r.Weak {
		return graph.Name{Kind: graph.Weak}
	}
	switch r.Kind {
	case trace.RefInternal:
		return graph.Name{Kind: graph.Hidden, Text: r.Name}
	case trace.RefField:
		return graph.Name{Kind: graph.Field, Text: r.Name}
	case trace.RefEntry:
		return graph.Name{Kind: graph.Key, Text: cmp.Or(r.Name, "?")}
	case trace.RefKey:
		return graph.Name{Kind: graph.Link, Text: "key"}
	case trace.RefUpvalue:
		return graph.Name{Kind: graph.Upvalue, Text: r.Name, Owner: cmp.Or(r.Function, l.holder)}
	case trace.RefLocal:
		if l.outermost = cmp.Or(l.outermost, r.Function); r.Function != l.outermost {
			return graph.Name{Kind: graph.Passing, Text: r.Name, Owner: r.Function}
		}
		return graph.Name{Kind: graph.Local, Text: r.Name, Owner: r.Function}
	case trace.RefTemporary:
		if r.Function == "" {
			return graph.Name{Kind: graph.Temporary, Text: "a temporary"}
		}
		return graph.Name{Kind: graph.Temporary, Text: "a temporary", Owner: "of " + r.Function}
	}
	return graph.Name{Kind: graph.Link, Text: cmp.Or(r.Name, r.Kind.String())}
}
