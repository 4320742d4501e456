package graph

import (
	"context"
	"errors"
	"math"

	"github.com/tenure/tenure/stats"
)

// ErrTooLarge reports a heap past what 32-bit numbers can index, or sizes that cannot be true.
var ErrTooLarge = errors.New("the heap is too large to analyse: the most is 2 billion objects, 4 billion references and 1 EiB")

const (
	maxNodes = 1 << 31
	maxEdges = math.MaxUint32 - pageWords
	maxBytes = 1 << 60
)

// Builder takes a heap's description. Objects and references may come in any order, and those to an
// absent object are ignored. Of two objects with one id, references lead to the first.
type Builder struct {
	g   *Graph
	job *job

	bytes         stats.Bytes
	targets       wide // by edge: ids, until all objects are known
	roots         wide
	rootLabels    column
	index         *index
	orphans       Label
	hasLoose      bool
	globals       []ID
	recent, older map[Name]Label
	internLimit   int
}

// Build makes the graph that describe describes. A Builder's methods do not return if ctx ends or
// the allowance runs out: Build does, with that error.
func Build(ctx context.Context, options Options, describe func(*Builder) error) (_ *Graph, err error) {
	defer Catch(&err)
	j := &job{ctx: ctx, Options: options}
	j.begin("", 0)
	g := &Graph{
		Types: []Type{{Name: "roots", Auxiliary: true}}, Sites: []Site{{}}, job: j,
		ids: j.wide(1), sizes: j.wide(1), types: j.column(1), first: j.column(1), sites: j.sparse(), standsFor: j.sparse(),
		grips: j.sparse(), labels: j.column(1), texts: j.column(1),
	}
	b := &Builder{g: g, job: j, targets: j.wide(1), roots: j.wide(0), rootLabels: j.column(0)}
	b.recent, b.older, b.internLimit = map[Name]Label{}, map[Name]Label{}, maxInterned
	if options.Allowance > 0 {
		b.internLimit = int(min(maxInterned, 1+options.Allowance/8192))
	}
	if err := describe(b); err != nil {
		return nil, err
	}
	b.finish()
	return g, nil
}

// Charge counts memory that the loader holds against the allowance.
func (b *Builder) Charge(n stats.Bytes) { b.job.charge(n) }

// Type adds a type.
func (b *Builder) Type(t Type) TypeID {
	b.job.charge(stats.Bytes(256 + len(t.Name))) // with its rows in the histograms
	b.g.Types = append(b.g.Types, t)
	return TypeID(len(b.g.Types) - 1)
}

// Site adds a site.
func (b *Builder) Site(s Site) SiteID {
	b.job.charge(stats.Bytes(256 + 40*len(s.Stack)))
	b.g.Sites = append(b.g.Sites, s)
	return SiteID(len(b.g.Sites) - 1)
}

// Object adds an object, whose references come next.
func (b *Builder) Object(id ID, t TypeID, size stats.Bytes) {
	g := b.g
	if size < 0 || size > maxBytes-b.bytes || g.Len() == maxNodes {
		panic(abandoned{ErrTooLarge})
	}
	b.bytes += size
	b.job.tick()
	g.ids.push(id.packed())
	g.sizes.push(uint64(size))
	g.types.push(uint32(t))
	g.first.push(g.labels.len)
}

// AllocatedAt gives the last object a site. If it is a sample, it stands for more than one object.
func (b *Builder) AllocatedAt(site SiteID, standsFor float64) {
	n := b.g.Len() - 1
	b.g.sites.set(n, uint32(site))
	if standsFor > 1 {
		b.g.standsFor.set(n, math.Float32bits(float32(min(standsFor, 1<<30))))
	}
}

// Reference adds a reference from the last object.
func (b *Builder) Reference(to ID, l Label) {
	if b.g.labels.len >= maxEdges-b.rootLabels.len {
		panic(abandoned{ErrTooLarge})
	}
	b.job.tick()
	b.targets.push(to.packed())
	b.g.labels.push(uint32(l))
}

// Root adds a root. Of two equally short paths, the one from the earlier root is shown.
func (b *Builder) Root(to ID, l Label) {
	if b.g.labels.len >= maxEdges-b.rootLabels.len {
		panic(abandoned{ErrTooLarge})
	}
	b.job.tick()
	b.roots.push(to.packed())
	b.rootLabels.push(uint32(l))
}

// Globals adds a root whose fields, and those of its parts, are the guest's global variables.
func (b *Builder) Globals(id ID) {
	b.job.charge(16)
	b.globals = append(b.globals, id)
	b.Root(id, b.Label(Name{Kind: Holder, Text: "the globals"}))
}

// Omit counts unreachable objects that the file does not list.
func (b *Builder) Omit(c Count) { b.g.Omitted.Add(c) }

// AdoptOrphans makes a root of every object that nothing refers to. It is for a file that was cut
// before their holders.
func (b *Builder) AdoptOrphans() {
	b.orphans = b.Label(Name{Kind: Temporary, Text: "something past the cut in the file"})
}

// Has reports whether there is an object id. No object may be added afterwards.
func (b *Builder) Has(id ID) bool { return b.find(id) != Root }

// Follow gives what a field of an object refers to, or 0. No object may be added afterwards.
func (b *Builder) Follow(id ID, field string) ID {
	if n := b.find(id); n != Root {
		for e, end := b.g.edges(n); e < end; e++ {
			if b.g.Name(b.g.label(e)).Text == field {
				return unpacked(b.targets.at(e))
			}
		}
	}
	return 0
}

// Relabel gives each reference of an object the label that rename chooses. No object may be added afterwards.
func (b *Builder) Relabel(id ID, rename func(to ID, l Label) Label) {
	if n := b.find(id); n != Root {
		for e, end := b.g.edges(n); e < end; e++ {
			b.g.labels.set(e, uint32(rename(unpacked(b.targets.at(e)), b.g.label(e))))
		}
	}
}

// EachReference visits the references between objects that lead to a wanted id. No object may be added afterwards.
func (b *Builder) EachReference(wanted func(ID) bool, visit func(from Type, name Name, to ID)) {
	g := b.g
	b.find(0)
	for n := Node(1); n < g.Len(); n++ {
		b.job.tick()
		for e, end := g.edges(n); e < end; e++ {
			if to := unpacked(b.targets.at(e)); wanted(to) {
				visit(g.Types[g.TypeOf(n)], g.Name(g.label(e)), to)
			}
		}
	}
}

func (b *Builder) find(id ID) Node {
	if b.index == nil {
		b.g.first.push(b.g.labels.len)
		b.index = newIndex(b.g)
	}
	return b.index.find(id)
}

// finish turns ids into nodes, in place.
func (b *Builder) finish() {
	g, j := b.g, b.job
	b.find(0)
	for i := range b.rootLabels.len {
		b.targets.push(b.roots.at(i))
		g.labels.push(b.rootLabels.at(i))
	}
	j.begin("linking references", int(g.labels.len))
	for e := edge(1); e < g.labels.len; e++ {
		j.tick()
		b.targets.low.set(e, b.index.find(unpacked(b.targets.at(e))))
	}
	g.targets = b.targets.low
	b.nameGlobals()
	j.release(&b.targets.high.words, &b.roots.low, &b.roots.high.words, &b.rootLabels, &b.index.heads, &b.index.next)
	if b.orphans != 0 {
		b.adopt()
	}
	if b.hasLoose {
		g.settleGrips()
	}
}

func (b *Builder) nameGlobals() {
	g, seen := b.g, map[Node]bool{Root: true}
	var pending []Node
	for _, id := range b.globals {
		pending = append(pending, b.index.find(id))
	}
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[n] {
			continue
		}
		seen[n] = true
		for e, end := g.edges(n); e < end; e++ {
			if l := g.label(e); l.Kind() == Field {
				g.labels.set(e, uint32(l.as(Global)))
			} else if l.Kind() == Hidden && g.isOfPartType(g.held(e)) {
				pending = append(pending, g.held(e))
			}
		}
	}
}

func (b *Builder) adopt() {
	g := b.g
	referred := b.job.column(g.Len())
	for e := range g.targets.len {
		referred.set(g.targets.at(e), 1)
	}
	for n := Node(1); n < g.Len() && g.targets.len < maxEdges; n++ {
		if referred.at(n) == 0 {
			g.targets.push(n)
			g.labels.push(uint32(b.orphans))
		}
	}
	b.job.release(&referred)
}
