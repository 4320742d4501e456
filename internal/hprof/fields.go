package hprof

import (
	"slices"
	"strings"

	"github.com/tenure/tenure/stats"
)

// extent is how far the fields of a class reach, with the header and with those that it inherits.
type extent struct {
	end stats.Bytes
	// Below a class with padding, each class starts after more of it. owed is what end lacks of that.
	isPadded bool
	owed     stats.Bytes
}

// fieldSet is the bytes of some fields, by how they can be packed.
type fieldSet struct{ longs, narrow, references stats.Bytes }

func (s fieldSet) total() stats.Bytes { return s.longs + s.narrow + s.references }

func (s *fieldSet) add(t basicType, reference stats.Bytes) {
	switch size := stats.Bytes(primitives[t].size); {
	case t == typeObject:
		s.references += reference
	case size == 8:
		s.longs += size
	default:
		s.narrow += size
	}
}

// extend lays the fields of c out after those that it inherits, as HotSpot does.
func (l *loader) extend(c *class, inherited extent) extent {
	var plain, apart fieldSet
	secrets := l.secretsOf(c)
	for _, f := range c.fields {
		if slices.Contains(secrets.apart, l.texts[f.name]) {
			apart.add(f.typ, l.layout.Reference)
		} else {
			plain.add(f.typ, l.layout.Reference)
		}
	}
	for _, t := range secrets.injected {
		plain.add(t, l.layout.Reference)
	}
	e := inherited
	switch {
	case secrets.isPadded:
		e = extent{end: l.appended(e.end+padding, plain), isPadded: true}
	case !l.fillsGaps && secrets.isFixed:
		e.end = roundUp(l.referencesFirst(e.end, plain), l.layout.Reference)
	case !l.fillsGaps:
		e.end = l.afterSuperclass(e.end, plain)
	case e.isPadded:
		if e.end, e.owed = l.appended(e.end+e.owed, plain), 0; plain.total() > 0 {
			e.owed = padding
		}
	default:
		e.end += plain.total()
	}
	if apart.total() > 0 {
		if plain.references > 0 { // they come last, and may leave a gap that nothing fills
			e.end = roundUp(e.end, l.layout.Reference)
		}
		e = extent{end: l.appended(e.end+padding, apart), isPadded: true}
	}
	if secrets.isPadded || apart.total() > 0 {
		e.end += padding
	}
	if secrets.isPadded && apart.total() > 0 && !l.fillsGaps { // each has its own
		e.end += padding
	}
	return e
}

// mirrorSize gives the size of c's own object, whose static fields follow those of a java.lang.Class.
func (l *loader) mirrorSize(c, mirrors *class) stats.Bytes {
	var statics fieldSet
	for _, f := range c.staticFields {
		if !strings.HasPrefix(l.texts[f.name], "<") { // a dump makes such fields up
			statics.add(f.typ, l.layout.Reference)
		}
	}
	start := l.layout.aligned(mirrors.extent.end)
	if l.fillsGaps {
		return l.layout.aligned(start + statics.total())
	}
	return l.layout.aligned(l.referencesFirst(start, statics))
}

func (l *loader) referencesFirst(end stats.Bytes, fields fieldSet) stats.Bytes {
	return l.appended(l.appended(end, fieldSet{references: fields.references}), fieldSet{longs: fields.longs, narrow: fields.narrow})
}

// appended puts fields one after the other, the widest first and the references last.
func (l *loader) appended(end stats.Bytes, fields fieldSet) stats.Bytes {
	if fields.longs > 0 {
		end = roundUp(end, 8)
	} else if fields.narrow >= 4 {
		end = roundUp(end, 4)
	}
	if end += fields.longs + fields.narrow; fields.references > 0 {
		end = roundUp(end, l.layout.Reference) + fields.references
	}
	return end
}

// afterSuperclass is for a JVM before 15, which fills only the gap before a class's own longs.
func (l *loader) afterSuperclass(end stats.Bytes, fields fieldSet) stats.Bytes {
	switch {
	case fields.longs == 0 || end%8 == 0:
	case fields.narrow > 0:
		end, fields.narrow = end+4, max(0, fields.narrow-4)
	case fields.references > 0 && l.layout.Reference == 4:
		end, fields.references = end+4, fields.references-4
	}
	return roundUp(l.appended(end, fields), l.layout.Reference)
}

func (c *catalogue) field(k *class, name string) (field, bool) {
	i := slices.IndexFunc(k.fields, func(f field) bool { return c.texts[f.name] == name })
	if i < 0 {
		return field{}, false
	}
	return k.fields[i], true
}
