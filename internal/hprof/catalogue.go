package hprof

import (
	"github.com/tenure/tenure/internal/graph"
)

// Longer names are cut. The JVM's symbols include whole string constants, which nothing here needs.
const maxText = 1024

// catalogue is what the first pass keeps: all but the objects, so that records may come in any order.
type catalogue struct {
	texts       map[graph.ID]string
	classNames  map[graph.ID]graph.ID // to a text
	classIDs    map[serial]graph.ID
	frames      map[graph.ID]frame
	traces      map[serial][]graph.ID
	threadNames map[serial]graph.ID // to a text; only an agent writes them

	contents
}

// contents is the part of a catalogue that belongs to one dump of a file.
type contents struct {
	dump       int
	classes    map[graph.ID]*class
	classOrder []*class
	roots      []root
	objects    int64 // whole ones
	spacing    spacing
}

type frame struct {
	method, file graph.ID
	class        serial
	line         int32
}

// scanner gives a pass that fills c, from the dump numbered wanted.
func (c *catalogue) scanner(wanted int) *scanner {
	*c = catalogue{
		texts: map[graph.ID]string{}, classNames: map[graph.ID]graph.ID{}, classIDs: map[serial]graph.ID{},
		frames: map[graph.ID]frame{}, traces: map[serial][]graph.ID{}, threadNames: map[serial]graph.ID{},
	}
	s := &scanner{}
	s.wants = func(dump int) bool {
		if wanted == Last || dump == wanted {
			c.contents = contents{dump: dump, classes: map[graph.ID]*class{}}
		}
		return dump == c.dump
	}
	s.record = func(tag recordTag) { c.readRecord(&s.input, tag) }
	s.root = func(r root) { c.roots = append(c.roots, r) }
	s.class = func(k *class) {
		if c.classes[k.id] == nil && k.id != 0 {
			c.classes[k.id], c.classOrder = k, append(c.classOrder, k)
		}
	}
	s.object = func(o *object) {
		if s.skip(o.body); s.err == nil {
			c.objects++
			c.spacing.see(o)
		}
	}
	return s
}

func (c *catalogue) readRecord(in *input, tag recordTag) {
	switch tag {
	case tagText:
		id := in.id()
		text := make([]byte, min(in.left, maxText))
		if in.read(text); in.err == nil {
			c.texts[id] = string(text)
		}
	case tagLoadClass:
		number, id := in.serial(), in.id()
		in.skip(4)
		c.classIDs[number], c.classNames[id] = id, in.id()
	case tagFrame:
		id, method, _, file := in.id(), in.id(), in.id(), in.id()
		c.frames[id] = frame{method, file, in.serial(), int32(in.u32())}
	case tagTrace:
		number, _ := in.serial(), in.serial()
		var frames []graph.ID
		for n := in.u32(); n > 0 && in.err == nil; n-- {
			frames = append(frames, in.id())
		}
		c.traces[number] = frames
	case tagStartThread:
		number := in.serial()
		in.skip(in.idSize + 4)
		c.threadNames[number] = in.id()
	}
}

func (c *catalogue) frame(id graph.ID) graph.Frame {
	f := c.frames[id]
	function := c.texts[f.method]
	if class, ok := c.classIDs[f.class]; ok {
		function = c.className(class) + "." + function
	}
	return graph.Frame{Function: function, File: c.texts[f.file], Line: max(0, int(f.line))}
}
