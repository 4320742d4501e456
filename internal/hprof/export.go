package hprof

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

type exportedClass struct {
	name   string
	super  serial
	fields []string // references
	longs  []string
}

// The classes that every export has. VisualVM and MAT need them all.
const (
	classObject serial = iota + 1
	_
	classReference
	classWeak
	_
	_
	_
	classObjects
	_
	classGuest // of the frames
)

func standardClasses() []exportedClass {
	return []exportedClass{
		{name: "java/lang/Object"},
		{name: "java/lang/Class", super: classObject},
		{name: "java/lang/ref/Reference", super: classObject, fields: []string{"referent"}},
		{name: "java/lang/ref/WeakReference", super: classReference},
		{name: "java/lang/ref/SoftReference", super: classReference},
		{name: "java/lang/ref/FinalReference", super: classReference},
		{name: "java/lang/ref/PhantomReference", super: classReference},
		{name: "[Ljava/lang/Object;", super: classObject},
		{name: "[B", super: classObject},
		{name: guestClass, super: classObject},
	}
}

// Ids are spaced as addresses would be, since readers infer alignment and the size of references from them.
const (
	classSpacing = 24
	firstObject  = 1 << 40
	// A Java array has fewer than 2³¹ elements, and a segment fewer than 2³² bytes.
	maxExportedObject = 2*stats.GiB - 2*segmentSize
)

func classID(c serial) graph.ID { return classSpacing * graph.ID(c) }

// A graph's site has the trace of its number plus this. Trace 1 is empty.
const firstTrace serial = 1

type exporter struct {
	output
	g *graph.Graph

	classes    []exportedClass // by serial, from 1
	classUses  map[string]int
	byShape    map[string]serial
	bySpelling map[string]serial
	byType     map[string]serial
	// By node.
	ids      []graph.ID
	classOf  []serial
	nameless []bool

	weights []weight

	shape  shape
	key    []byte
	texts  map[string]graph.ID
	frames map[graph.Frame]graph.ID
}

// Export writes a heap, and a table of sites, as a dump that VisualVM and Eclipse MAT open.
func Export(w io.Writer, a *graph.Analysis, taken time.Time, sites []Site) error {
	hubs, err := findHubs(a)
	if err != nil {
		return err
	}
	g := a.Graph
	e := &exporter{
		output: output{Writer: bufio.NewWriterSize(w, bufferSize)}, g: g,
		classes: standardClasses(), classUses: map[string]int{"Guest": 1},
		byShape: map[string]serial{}, bySpelling: map[string]serial{}, byType: map[string]serial{},
		ids: make([]graph.ID, g.Len()), classOf: make([]serial, g.Len()), nameless: make([]bool, g.Len()),
		texts: map[string]graph.ID{}, frames: map[graph.Frame]graph.ID{}, weights: weightsOf(g),
		shape: shape{heap: a, hubs: hubs},
	}
	if err := e.placeObjects(); err != nil {
		return err
	}
	stacks := make([][]graph.Frame, 0, len(g.Sites)+len(sites))
	for _, s := range g.Sites {
		stacks = append(stacks, s.Stack)
	}
	for _, s := range sites {
		if stacks = append(stacks, s.Stack); e.byType[s.Type] == 0 {
			e.byType[s.Type] = e.addClass(exportedClass{name: s.Type})
		}
	}
	_, _ = e.Write(body(Magic + "1.0.2\x00").u32(8).u64(uint64(max(0, taken.UnixMilli())))) // Flush reports it
	e.writeTexts(stacks)
	for i, c := range e.classes {
		e.record(tagLoadClass, body{}.serial(serial(i+1)).ids(classID(serial(i+1))).serial(firstTrace).ids(e.texts[c.name]), 0)
	}
	e.writeTraces(stacks)
	e.writeSites(sites)
	e.writeClasses()
	e.writeRoots()
	for n := graph.Node(1); n < g.Len(); n++ {
		e.writeObject(n)
	}
	return e.endDump()
}

// placeObjects gives each object a class and an id.
func (e *exporter) placeObjects() error {
	next := graph.ID(firstObject)
	for n := graph.Node(1); n < e.g.Len(); n++ {
		if !e.classify(n) {
			e.nameless[n] = true
			e.classify(n)
		}
		size := stats.Bytes(e.shape.size())
		if size > maxExportedObject {
			return fmt.Errorf("an object of %v is more than a Java array can hold", e.g.Size(n))
		}
		e.ids[n], next = next, next+graph.ID(size)
	}
	return nil
}

// classify reports false if n's names would take one class too many.
func (e *exporter) classify(n graph.Node) bool {
	t := e.g.TypeOf(n)
	e.shape.describe(n, !e.nameless[n])
	e.key = e.shape.key(e.key[:0], t)
	c := e.byShape[string(e.key)]
	if c == 0 {
		if len(e.classes) >= maxClasses && len(e.shape.fields)+len(e.shape.addresses) > 0 {
			return false
		}
		// One name can have several labels.
		class := e.shape.class(t)
		spelling := fmt.Sprintf("%#v", class)
		if c = e.bySpelling[spelling]; c == 0 {
			c = e.addClass(class)
		}
		e.byShape[string(e.key)], e.bySpelling[spelling] = c, c
		if name := e.g.Types[t].Name; e.byType[name] == 0 {
			e.byType[name] = c
		}
	}
	e.classOf[n] = c
	return true
}

func (e *exporter) addClass(c exportedClass) serial {
	name := graph.Printable(c.name)
	if e.classUses[name]++; e.classUses[name] > 1 {
		name += fmt.Sprint("$", e.classUses[name])
	}
	c.name, c.super = "tenure/"+name, classObject
	e.classes = append(e.classes, c)
	return serial(len(e.classes))
}

func (e *exporter) writeTexts(stacks [][]graph.Frame) {
	write := func(texts ...string) {
		for _, text := range texts {
			if e.texts[text] == 0 {
				e.texts[text] = graph.ID(len(e.texts) + 1)
				e.record(tagText, append(body{}.ids(e.texts[text]), graph.Printable(text)...), 0)
			}
		}
	}
	write(signature)
	for _, w := range e.weights {
		write(w.field)
	}
	for _, c := range e.classes {
		write(c.name)
		write(c.fields...)
		write(c.longs...)
	}
	for _, stack := range stacks {
		for _, f := range stack {
			write(f.Function, f.File)
		}
	}
}

func (e *exporter) writeClasses() {
	for i, c := range e.classes {
		slots := len(c.fields) + len(c.longs)
		if c.super != 0 {
			slots += len(e.classes[c.super-1].fields)
		}
		b := e.item(itemClass, classID(serial(i+1))).serial(firstTrace).ids(classID(c.super), 0, 0, 0, 0, 0)
		b = b.u32(uint32(headerSize + referenceSize*slots)).u16(0)
		var weights []weight
		if serial(i+1) == classGuest {
			weights = e.weights
		}
		b = b.u16(len(weights))
		for _, w := range weights {
			b = b.ids(e.texts[w.field]).u8(uint8(typeLong)).u64(w.value)
		}
		b = b.u16(len(c.fields) + len(c.longs))
		for _, name := range c.fields {
			b = b.ids(e.texts[name]).u8(uint8(typeObject))
		}
		for _, name := range c.longs {
			b = b.ids(e.texts[name]).u8(uint8(typeLong))
		}
		e.endItem(b, 0)
	}
}

func (e *exporter) writeRoots() {
	for i := range e.classes {
		e.endItem(e.item(rootStickyClass, classID(serial(i+1))), 0)
	}
	for _, hub := range e.shape.hubs.adopted[graph.Root] {
		e.endItem(e.item(rootUnknown, e.ids[hub]), 0)
	}
	var handle graph.ID
	for to, label := range e.g.References(graph.Root) {
		if label.Kind() == graph.Holder {
			handle++
			e.endItem(e.item(rootJNIGlobal, e.ids[to]).ids(handle), 0)
		} else {
			e.endItem(e.item(rootUnknown, e.ids[to]), 0)
		}
	}
}

func (e *exporter) writeObject(n graph.Node) {
	s, trace := &e.shape, firstTrace+serial(e.g.SiteOf(n))
	s.describe(n, !e.nameless[n])
	itemsID := e.ids[n] + graph.ID(s.instanceSize())
	weakID := itemsID + graph.ID(s.itemsSize())
	dataID := weakID + graph.ID(weakSize*s.weak)

	b := e.item(itemInstance, e.ids[n]).serial(trace).ids(classID(e.classOf[n])).u32(uint32(referenceSize * s.slots()))
	for _, to := range s.fields {
		b = b.ids(e.ids[to])
	}
	for _, hub := range s.adopted {
		b = b.ids(e.ids[hub])
	}
	if len(s.items) > 0 {
		b = b.ids(itemsID)
	}
	if s.data > 0 {
		b = b.ids(dataID)
	}
	for _, l := range s.addresses {
		b = b.ids(e.ids[l.to])
	}
	e.endItem(b, 8*s.longs)
	if len(s.items) > 0 {
		e.writeItems(s.items, itemsID, weakID, trace)
	}
	if s.data > 0 {
		e.endItem(e.item(itemPrimitiveArray, dataID).serial(trace).u32(uint32(s.data)).u8(uint8(typeByte)), s.data)
	}
}

func (e *exporter) writeItems(items []item, id, firstWeak graph.ID, trace serial) {
	b, weak := e.item(itemObjectArray, id).serial(trace).u32(uint32(len(items))).ids(classID(classObjects)), firstWeak
	for _, it := range items {
		if it.isWeak {
			b, weak = b.ids(weak), weak+weakSize
		} else {
			b = b.ids(e.ids[it.to])
		}
	}
	e.endItem(b, 0)
	weak = firstWeak
	for _, it := range items {
		if it.isWeak {
			e.endItem(e.item(itemInstance, weak).serial(trace).ids(classID(classWeak)).u32(referenceSize).ids(e.ids[it.to]), 0)
			weak += weakSize
		}
	}
}
