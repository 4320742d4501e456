package hprof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/internal/graph"
)

type class struct {
	id, superID, loader, signers, domain graph.ID

	statics  []static // the references among them, and among the constants
	fields   []field  // its own
	ownBytes int64    // of those fields in the file

	// The rest is set by loader.resolve.
	isResolved bool
	name       string
	// nextWithFields skips superclasses that have none, so that an instance costs no more steps than bytes.
	nextWithFields         *class
	references             []field
	allReferences, allData int64 // how many reference fields, and the bytes of the others, with inherited ones
	instanceType           graph.TypeID
	arrayType              graph.TypeID
}

type static struct{ name, to graph.ID }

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
		c.isResolved, c.name = true, l.className(c.id)
		if super := l.classes[c.superID]; super != nil {
			c.nextWithFields, c.allReferences, c.allData = super, super.allReferences, super.allData
			if len(super.fields) == 0 {
				c.nextWithFields = super.nextWithFields
			}
		}
		for _, f := range c.fields {
			if f.typ != typeObject {
				c.allData += primitives[f.typ].size
				continue
			}
			name := l.texts[f.name]
			f.label = l.Label(graph.Name{Kind: fieldKind(c.name, name), Text: name})
			c.references, c.allReferences = append(c.references, f), c.allReferences+1
		}
	}
	return nil
}

func fieldKind(class, field string) graph.Kind {
	switch {
	case class == "java.lang.ref.Reference" && field == "referent":
		return graph.Weak
	case strings.HasPrefix(class, "java.util."), strings.HasPrefix(class, "java.lang.") && field == "value":
		return graph.Detail
	}
	return graph.Field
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
