package hprof

import (
	"slices"

	"github.com/tenure/tenure/stats"
)

const stackChunk = "jdk.internal.vm.StackChunk"

// extent is how far the fields of a class reach, with the header and with those that it inherits.
type extent struct {
	end stats.Bytes
}

func (l *loader) extend(c *class, inherited extent) extent {
	for _, f := range c.fields {
		inherited.end += l.sizeOf(f.typ)
	}
	return inherited
}

func (l *loader) sizeOf(t basicType) stats.Bytes {
	if t == typeObject {
		return l.layout.Reference
	}
	return stats.Bytes(primitives[t].size)
}

func (c *catalogue) field(k *class, name string) (field, bool) {
	i := slices.IndexFunc(k.fields, func(f field) bool { return c.texts[f.name] == name })
	if i < 0 {
		return field{}, false
	}
	return k.fields[i], true
}
