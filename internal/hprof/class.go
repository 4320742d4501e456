package hprof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/internal/graph"
)

type class struct {
	id, superID, loader, signers, domain graph.ID

	statics      []static // the references among them, and among the constants
	numbers      []number // its static ints and longs
	staticFields []field  // all of them, without values
	fields       []field  // its own
	ownBytes     int64    // of those fields in the file

	// The rest is set by loader.resolve.
	isResolved bool
	name       string
	// nextWithFields skips superclasses that have none, so that an instance costs no more steps than bytes.
	nextWithFields *class
	references     []field
	extent         extent
	// referent is the kind of a java.lang.ref.Reference's field of that name.
	referent graph.Kind
	// stackWords is the field that gives a StackChunk's length.
	stackWords   *field
	instanceType graph.TypeID
	arrayType    graph.TypeID
}

type static struct{ name, to graph.ID }

type number struct {
	name  graph.ID
	value uint64
}

type field struct {
	name   graph.ID
	typ    basicType
	offset int64
	label  graph.Label
}

// resolve lays out c and its superclasses.
func (l *loader) resolve(c *class) error {
	var chain []*class
	for next := c; next != nil && !next.isResolved; next = l.classes[next.superID] {
		if chain = append(chain, next); len(chain) > len(l.classes) {
			return fmt.Errorf("%w: class %s inherits from itself", ErrDamaged, graph.Printable(l.className(next.id)))
		}
	}
	for _, c := range slices.Backward(chain) {
		l.layOut(c)
	}
	return nil
}

func (l *loader) layOut(c *class) {
	c.isResolved, c.name, c.extent = true, l.className(c.id), extent{end: l.layout.Header}
	if super := l.classes[c.superID]; super != nil {
		c.nextWithFields, c.extent, c.referent = super, super.extent, super.referent
		if len(super.fields) == 0 {
			c.nextWithFields = super.nextWithFields
		}
	}
	c.extent = l.extend(c, c.extent)
	switch c.name {
	case "java.lang.ref.SoftReference":
		c.referent = graph.Soft
	case "java.lang.ref.FinalReference":
		c.referent = graph.Final
	case stackChunk:
		if f, ok := l.field(c, "size"); ok && f.typ == typeInt {
			c.stackWords = &f
		}
	}
	for _, f := range c.fields {
		if f.typ == typeObject {
			name := l.texts[f.name]
			f.label = l.Label(graph.Name{Kind: fieldKind(c.name, name), Text: name})
			c.references = append(c.references, f)
		}
	}
}

func fieldKind(class, field string) graph.Kind {
	switch {
	case class == "java.lang.ref.Reference" && field == "referent":
		return graph.Weak
	case isThreadLocalPlumbing(class, field):
		return graph.Hidden
	case strings.HasPrefix(class, "java.util."), strings.HasPrefix(class, "java.lang.") && field == "value":
		return graph.Detail
	}
	return graph.Field
}

// isApplication reports whether a class is not an array, nor part of a language's own library.
func isApplication(class string) bool {
	libraries := []string{"java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.", "clojure.lang."}
	return !strings.HasSuffix(class, "[]") && !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(class, prefix) })
}

func (c *catalogue) className(id graph.ID) string {
	if name := c.texts[c.classNames[id]]; name != "" {
		return sourceName(name)
	}
	return fmt.Sprintf("unknown class %#x", uint64(id))
}

// sourceName turns "[Ljava/lang/String;" into "java.lang.String[]".
func sourceName(name string) string {
	element := strings.TrimLeft(name, "[")
	brackets := strings.Repeat("[]", len(name)-len(element))
	if brackets != "" {
		for _, p := range primitives {
			if p.size != 0 && element == string(p.descriptor) {
				return p.name + brackets
			}
		}
		element = strings.TrimSuffix(strings.TrimPrefix(element, "L"), ";")
	}
	return strings.ReplaceAll(element, "/", ".") + brackets
}
