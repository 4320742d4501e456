package compiler

import (
	"math"
	"slices"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

const (
	// listBatch is the most list items that wait in registers.
	listBatch = 50
	// recordRegisters is how far records may fill the frame. A function that runs out of registers
	// even so is generated again without records.
	recordRegisters = 160
)

// layout summarises a constructor's fields.
type layout struct {
	items, named, keyed int // an open item counts
	endsOpen            bool
	names               [bytecode.MaxRecordFields]int32 // the first distinct literals of Named fields
	distinct            int                             // how many of them there are
	spare               int                             // further fields that statements store
	lastLine            int32
}

func (g *generator) survey(table *syntax.Node, l *layout) {
	for id := table.Left(); id != 0; id = g.node(id).Next {
		n := g.node(id)
		l.endsOpen = n.IsMultiple()
		switch n.Kind {
		case syntax.Named:
			l.named++
			if l.distinct < len(l.names) && !slices.Contains(l.names[:l.distinct], n.B) {
				l.names[l.distinct] = n.B
				l.distinct++
			}
		case syntax.Keyed:
			l.keyed++
		default:
			l.items++
		}
	}
	l.lastLine = table.Line
	for id := table.Right(); id != 0; id = g.node(id).Next {
		if n := g.node(id); n.Kind == syntax.Closing {
			l.lastLine = n.Line
		} else if l.spare < bytecode.MaxSpareFields && !slices.Contains(l.names[:l.distinct], n.B) {
			l.spare++
		}
	}
}

func (g *generator) constructor(n *syntax.Node, dst register) {
	var l layout
	g.survey(n, &l)
	base := g.top
	switch {
	case l.named > 0 && l.named == l.distinct && l.items+l.keyed == 0 && base+register(l.named) <= g.recordLimit:
		g.noteOpening(n, &l)
		for id := n.Left(); id != 0; id = g.node(id).Next {
			g.push(g.node(id).Left())
			if line := g.node(id).Line; line != g.lastLine() { // where C Lua stores it
				g.pass(line)
			}
		}
		in := instruction{Op: bytecode.NewRecord, B: uint8(base), C: uint8(l.named), K: g.recordKeys(&l)}
		g.emitTo(dst, base, g.lastLine(), in)
	case l.items > 0 && l.items <= listBatch && l.named+l.keyed+l.spare == 0:
		g.noteOpening(n, &l)
		count := g.pushOpenList(n.Left(), base)
		g.emitTo(dst, base, l.lastLine, instruction{Op: bytecode.NewList, B: uint8(base), C: count})
	default:
		in := instruction{
			Op: bytecode.NewTable,
			C:  uint8(min(l.named+l.spare, math.MaxUint8)),
			K:  int32(l.items - int(flag(l.endsOpen))),
		}
		if n.Left() == 0 {
			g.emitTo(dst, base, n.Line, in)
			return
		}
		g.fill(g.emitPush(n.Line, in), n.Left(), l.lastLine)
		g.move(dst, base, base, g.lastLine())
	}
}

// noteOpening keeps the first line of a constructor whose table is made after its values.
func (g *generator) noteOpening(table *syntax.Node, l *layout) {
	if l.lastLine != table.Line {
		g.pass(table.Line)
	}
}

// recordKeys returns where the keys of a record start. Data files repeat a few layouts many times,
// so keyRuns remembers, by hash, where runs of keys were put; an entry is only a guess.
func (g *generator) recordKeys(l *layout) int32 {
	var buffer [bytecode.MaxRecordFields + 1]int32
	run, hash := buffer[:0], uint(l.spare)
	for _, name := range l.names[:l.distinct] {
		run = append(run, g.constant(name))
		hash = hash*31 + uint(name)
	}
	run = append(run, int32(l.spare))
	start := &g.keyRuns[hash%uint(len(g.keyRuns))]
	if end := int(*start) + len(run); end > len(g.keys) || !slices.Equal(g.keys[*start:end], run) {
		*start = int32(len(g.keys))
		g.keys = bytecode.Append(g.budget, g.keys, run...)
	}
	return *start
}

// fill stores a list of fields in the table on top of the stack.
func (g *generator) fill(table register, id syntax.NodeID, lastLine int32) {
	var stored int32
	flush := func(count uint8, line int32) {
		g.emit(line, instruction{Op: bytecode.SetList, A: uint8(table), B: count, K: stored})
		stored += int32(g.top - table - 1)
		g.top = table + 1
	}
	for first := id; id != 0; id = g.node(id).Next {
		switch n, base := g.node(id), g.top; {
		case n.Kind == syntax.Named:
			g.store(target{kind: syntax.Field, table: operand{register: table}, name: n.B}, g.operand(n.Left()), n.Line)
			g.top = base
		case n.Kind == syntax.Keyed:
			key := g.operand(n.Right())
			g.store(target{kind: syntax.Index, table: operand{register: table}, key: key}, g.operand(n.Left()), n.Line)
			g.top = base
		case n.Next == 0 && n.IsMultiple():
			g.pushResults(id, openCount)
			flush(openCount+1, lastLine)
		case g.push(id)-table == listBatch:
			flush(listBatch+1, g.lastLine())
		}
		g.forget(first, id)
	}
	if g.top > table+1 {
		flush(uint8(g.top-table), lastLine)
	}
}
