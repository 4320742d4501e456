package graph

import (
	"github.com/tenure/tenure/stats"
)

// Kind says what a reference is to the guest, and so how a path shows it.
type Kind uint8

// The kinds of reference.
const (
	Hidden    Kind = iota // from an object to a part of itself: no path shows it
	Field                 // .name, or ["name"] if that is no identifier
	Detail                // a field inside a library's collection: no suspect's path ends in one
	Key                   // [name], where name is written as the guest would write it
	Index                 // [n]
	Link                  // (name): a reference that the guest cannot spell, such as a metatable
	Soft                  // a Link that retains only what no strong path leads to
	Global                // global 'name'
	Static                // static field owner.name
	Upvalue               // upvalue 'name' of owner
	Local                 // local 'name' of owner
	Passing               // a Local of an inner call, which a path uses only if no lasting name will do
	Holder                // name, as it stands: a root, such as a handle, or a thread's own variable
	Thread                // a Holder that is like all other threads, whatever its name
	Temporary             // a Holder that a path uses only if no name will do
	Final                 // a Holder that retains only what no other path leads to, until its finalizer has run
	Weak                  // retains nothing
)

// isVariable reports whether references of this kind have no more in common than their scope.
func (k Kind) isVariable() bool { return k >= Global }

// namesItsScope reports whether a path can start here, with no word of the root that has the variable.
func (k Kind) namesItsScope() bool { return k == Global || k == Static }

// Name describes a reference.
type Name struct {
	Kind Kind
	Text string
	// Owner is the function or class of a variable, or where a holder was made.
	Owner string
}

// Label is a Name that a Builder has stored: its kind in the top five bits, and below them an index,
// or the place of its text.
type Label uint32

const (
	kindShift   = 27
	payloadMask = 1<<kindShift - 1
	// Longer texts are cut when they are stored. No path shows as much.
	maxText = 200
	// A name is stored again if more than this many others have come since its last use.
	maxInterned = 1 << 14
)

// IndexLabel labels element n of an array. It needs no storage unless n is huge or negative.
func (b *Builder) IndexLabel(n int64) Label {
	if n < 0 || n > payloadMask {
		return b.Label(Name{Kind: Key, Text: decimal(n)})
	}
	return Label(Index)<<kindShift | Label(n)
}

// Kind gives the kind of the label's name.
func (l Label) Kind() Kind { return Kind(l >> kindShift) }

// as gives l with another kind. An Index, which has no text, then has the empty name.
func (l Label) as(k Kind) Label {
	if l.Kind() == Index {
		l = 0
	}
	return Label(k)<<kindShift | l&payloadMask
}

// Label stores a name of any kind but Index.
func (b *Builder) Label(name Name) Label {
	name.Text, name.Owner = name.Text[:min(len(name.Text), maxText)], name.Owner[:min(len(name.Owner), maxText)]
	b.hasLoose = b.hasLoose || name.Kind.grip() != strongly
	l, ok := b.recent[name]
	if ok {
		return l
	}
	if l, ok = b.older[name]; !ok {
		l = b.g.store(name)
	}
	if len(b.recent) >= b.internLimit {
		b.recent, b.older = b.older, b.recent
		clear(b.recent)
	} else if len(b.older) == 0 {
		const entryBytes = 160
		b.job.charge(2 * stats.Bytes(entryBytes+len(name.Text)+len(name.Owner))) // for both maps
	}
	b.recent[b.g.Name(l)] = l // a copy: the caller's text may be part of something large
	return l
}

func (g *Graph) store(name Name) Label {
	l := Label(name.Kind) << kindShift
	if g.texts.len > payloadMask {
		return l // after half a gigabyte of names, the rest go without
	}
	l |= Label(g.texts.len)
	g.texts.push(uint32(len(name.Text))<<16 | uint32(len(name.Owner)))
	for text := name.Text + name.Owner; text != ""; text = text[min(4, len(text)):] {
		var word uint32
		for i := range min(4, len(text)) {
			word |= uint32(text[i]) << (8 * i)
		}
		g.texts.push(word)
	}
	return l
}

// Name gives what a label stands for. The text of an Index is its number.
func (g *Graph) Name(l Label) Name {
	at := uint32(l & payloadMask)
	if l.Kind() == Index {
		return Name{Kind: Index, Text: decimal(int64(at))}
	}
	lengths := g.texts.at(at)
	text := make([]byte, lengths>>16+lengths&0xffff)
	for i := range text {
		text[i] = byte(g.texts.at(at+1+uint32(i/4)) >> (8 * (i % 4)))
	}
	return Name{l.Kind(), string(text[:lengths>>16]), string(text[lengths>>16:])}
}
