package hprof

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// Source gives the dump from its start, decompressed. It is asked once for each pass, which it is told
// the purpose of.
type Source func(phase string) (io.Reader, error)

// Info describes a dump that was loaded.
type Info struct {
	Version string
	Time    time.Time
	Layout  Layout
	// Dump is the one that was read, from 1, of the file's Dumps.
	Dump, Dumps int
	// CutAt is where the file ends too early, or 0.
	CutAt int64
	// IsPartial says that the cut is inside the dump that was read, and not after it.
	IsPartial bool
	// LacksVirtualLocals says that the JVM left out what the locals of parked virtual threads refer to.
	LacksVirtualLocals bool
}

// loader is the second pass, which describes the objects.
type loader struct {
	*graph.Builder
	catalogue
	source Source
	layout Layout
	idSize int64
	// fillsGaps says that fields are packed across the classes of an instance.
	fillsGaps bool
	isFrom21  bool

	primitiveTypes [len(primitives)]graph.TypeID
	sites          map[serial]graph.SiteID
	frameOf        map[graph.ID]graph.Frame
	recentClasses  [251]*class
	lastTrace      serial
	lastSite       graph.SiteID
	lastWeight     float64
	weightOf       map[serial]float64
	classLink      graph.Label
	softLink       graph.Label

	finalizable, threadLocalTables, virtualThreads []graph.ID
}

// Last stands for the number of a file's last dump.
const Last = -1

// Load describes a dump to b. An agent's file can hold several, and wanted picks one, from 1.
func Load(b *graph.Builder, source Source, wanted int, layout Layout) (Info, error) {
	l := &loader{Builder: b, source: source, sites: map[serial]graph.SiteID{}, frameOf: map[graph.ID]graph.Frame{}}
	first := l.scanner(wanted)
	err := l.pass("reading classes", first)
	info := Info{Version: first.version, Time: first.time, Dump: l.dump, Dumps: first.dumps}
	switch isCut := errors.Is(err, errCut); {
	case err != nil && !isCut:
		return info, err
	case isCut && first.dumps == 0:
		return info, fmt.Errorf("%w at byte %d, before its first object", errCut, first.offset())
	case first.dumps == 0:
		return info, errors.New("it is an HPROF file without a heap dump: an agent writes one with heap=dump")
	case l.dump == 0:
		return info, fmt.Errorf("there is no snapshot %d: the file has %d", wanted, first.dumps)
	case isCut:
		info.CutAt, info.IsPartial = first.offset(), l.dump == first.dumps && l.dump != first.ended
	}
	if info.IsPartial {
		b.AdoptOrphans()
	}
	l.layout = l.inferLayout(layout, first.idSize)
	info.Layout, l.weightOf = l.layout, l.weights()
	l.idSize, l.fillsGaps, l.isFrom21 = first.idSize, l.isFrom15(), l.declares("java.lang.Thread", "holder")
	if err := l.addClasses(); err != nil {
		return info, err
	}
	if err := l.addObjects(); err != nil {
		return info, err
	}
	l.nameThreadLocals()
	err = l.addRoots(info.IsPartial)
	info.LacksVirtualLocals = !info.IsPartial && l.addVirtualThreads()
	return info, err
}

func (l *loader) pass(phase string, s *scanner) error {
	in, err := l.source(phase)
	if err == nil {
		err = s.scan(in)
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// eachObject makes a pass over the objects that the first pass found whole.
func (l *loader) eachObject(phase string, visit func(*input, *object)) error {
	left := l.objects
	if left == 0 {
		return nil
	}
	s := &scanner{wants: func(dump int) bool { return dump == l.dump }}
	s.object = func(o *object) {
		visit(&s.input, o)
		if left--; left == 0 {
			s.fail(errEnough)
		}
	}
	return l.pass(phase, s)
}

func (l *loader) addClasses() error {
	link := func(name string) graph.Label { return l.Label(graph.Name{Kind: graph.Link, Text: name}) }
	l.classLink = link("class")
	for _, c := range l.classOrder {
		if err := l.resolve(c); err != nil {
			return err
		}
	}
	var mirrors *class
	if l.declares(mirror, mirrorMark) {
		mirrors = l.classNamed(mirror)
	}
	for _, c := range l.classOrder {
		t, size := graph.Type{Name: "class " + c.name, Auxiliary: true}, stats.Bytes(0)
		if mirrors != nil {
			t.CountedAs, size = l.typeOnce(&mirrors.instanceType, mirror, ""), l.mirrorSize(c, mirrors)
		}
		l.Object(c.id, l.Type(t), size)
		for _, s := range c.statics {
			if s.name == 0 {
				l.Reference(s.to, link("constant"))
			} else {
				l.Reference(s.to, l.Label(graph.Name{Kind: graph.Static, Text: l.texts[s.name], Owner: c.name}))
			}
		}
		l.refer(c.superID, link("superclass"))
		l.refer(c.loader, link("class loader"))
		l.refer(c.signers, link("signers"))
		l.refer(c.domain, link("protection domain"))
	}
	return nil
}

func (l *loader) refer(to graph.ID, label graph.Label) {
	if to != 0 {
		l.Reference(to, label)
	}
}

func (l *loader) addObjects() error {
	return l.eachObject("reading objects", func(in *input, o *object) {
		if o.tag == itemPrimitiveArray {
			l.add(o, l.typeOnce(&l.primitiveTypes[o.element], primitives[o.element].name, "[]"), l.layout.array(o))
			in.skip(o.body)
			return
		}
		c := l.classOf(o)
		if o.tag == itemInstance {
			l.addInstance(in, o, c)
		} else {
			l.addArray(in, o, c)
		}
		// The boot loader's classes are roots already.
		if c.loader != 0 {
			l.Reference(c.id, l.classLink)
		}
	})
}

// classOf makes up a class without fields if the dump lacks o's.
func (l *loader) classOf(o *object) *class {
	recent := &l.recentClasses[o.class/8%graph.ID(len(l.recentClasses))]
	if *recent == nil || (*recent).id != o.class {
		if l.classes[o.class] == nil {
			l.classes[o.class] = &class{id: o.class, name: l.className(o.class)}
		}
		*recent = l.classes[o.class]
	}
	return *recent
}

func (l *loader) typeOnce(id *graph.TypeID, name, suffix string) graph.TypeID {
	if *id == 0 {
		*id = l.Type(graph.Type{Name: name + suffix, Application: isApplication(name + suffix)})
	}
	return *id
}

func (l *loader) add(o *object, t graph.TypeID, size stats.Bytes) {
	l.Object(o.id, t, size)
	if o.trace != l.lastTrace {
		l.lastTrace, l.lastSite, l.lastWeight = o.trace, l.site(o.trace), l.weightOf[o.trace]
	}
	if l.lastSite != 0 {
		l.AllocatedAt(l.lastSite, l.lastWeight)
	}
}

func (l *loader) addInstance(in *input, o *object, c *class) {
	size := c.extent.end
	if !c.isResolved {
		size = l.layout.Header + stats.Bytes(o.body)
	} else if f := c.stackWords; f != nil && f.offset+4 <= min(o.body, bufferSize) {
		size = l.layout.stackChunk(size, in.peekU32(f.offset))
	}
	l.add(o, l.typeOnce(&c.instanceType, c.name, ""), l.layout.aligned(size))
	if c.name == "java.lang.VirtualThread" {
		l.virtualThreads = append(l.virtualThreads, o.id)
	}
	var at, base int64
	for part := c; part != nil && base < o.body; base, part = base+part.ownBytes, part.nextWithFields {
		for _, f := range part.references {
			if base+f.offset+in.idSize > o.body {
				break
			}
			in.skip(base + f.offset - at)
			if to := in.id(); to != 0 && f.label.Kind() == graph.Weak {
				l.addReferent(to, f.label, c.referent)
			} else {
				l.refer(to, f.label)
			}
			at = base + f.offset + in.idSize
		}
	}
	in.skip(o.body - at)
}

// addReferent leaves what a finalizer holds for addRoots: the JVM's lists of them lead every way.
func (l *loader) addReferent(to graph.ID, weak graph.Label, kind graph.Kind) {
	switch kind {
	case graph.Soft:
		if l.softLink == 0 {
			l.softLink = l.Label(graph.Name{Kind: graph.Soft, Text: "soft referent"})
		}
		l.Reference(to, l.softLink)
	case graph.Final:
		l.finalizable = append(l.finalizable, to)
		fallthrough
	default:
		l.Reference(to, weak)
	}
}

func (l *loader) addArray(in *input, o *object, c *class) {
	suffix := ""
	if !strings.HasSuffix(c.name, "[]") { // some writers of 1.0.1 give the elements' class
		suffix = "[]"
	}
	l.add(o, l.typeOnce(&c.arrayType, c.name, suffix), l.layout.array(o))
	if strings.HasPrefix(c.name, threadLocalEntry) {
		l.threadLocalTables = append(l.threadLocalTables, o.id)
	}
	for i := int64(0); i < o.length && in.err == nil; i++ {
		if to := in.id(); to != 0 {
			l.Reference(to, l.IndexLabel(i))
		}
	}
}

// site gives 0 for the empty trace that a JVM without an agent gives every object.
func (l *loader) site(trace serial) graph.SiteID {
	id, ok := l.sites[trace]
	if ok || len(l.traces[trace]) == 0 && l.weightOf[trace] == 0 {
		return id
	}
	var stack []graph.Frame
	for _, frameID := range l.traces[trace] {
		f, ok := l.frameOf[frameID]
		if !ok {
			f = l.frame(frameID)
			l.frameOf[frameID] = f
		}
		// An agent sees every instance from inside this constructor, which says nothing.
		if len(stack) > 0 || f.Function != "java.lang.Object.<init>" {
			stack = append(stack, f)
		}
	}
	l.sites[trace] = l.Site(graph.Site{Stack: stack})
	return l.sites[trace]
}
