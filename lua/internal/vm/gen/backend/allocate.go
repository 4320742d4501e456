package backend

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
)

// Registers are allocated for one routine at a time:
//
//  1. Liveness gives a graph of the temporaries that cannot share a register.
//  2. If that cannot be coloured, the cheapest temporary near the trouble moves to State.spills, and
//     the work starts again.
//  3. The two ends of each move are merged, the common path's first, if the graph can still be coloured.

const (
	rareWeight, commonWeight = 1, 8
	uncoloured               = -1
)

func (in *instruction) weight() int {
	if in.isRare {
		return rareWeight
	}
	return commonWeight
}

// allocate names the registers of a routine's code, and drops the moves that have become empty.
func (a *assembler) allocate(routine string, code []*instruction) []*instruction {
	g := a.interference(routine, code)
	for slot := 0; ; slot++ {
		_, stuck := g.colour()
		if stuck == uncoloured {
			break
		}
		code = a.spill(code, g.cheapestNear(routine, stuck), slot)
		g = a.interference(routine, code)
	}
	moves := slices.DeleteFunc(slices.Clone(code), func(in *instruction) bool { return !in.isMove })
	slices.SortStableFunc(moves, func(x, y *instruction) int { return cmp.Compare(y.weight(), x.weight()) })
	for _, move := range moves {
		g = g.tryMerging(move.result, move.operands[0].registers[0])
	}
	colours, _ := g.colour()
	for r, node := range g.nodeOf {
		r.name = g.palette(node)[colours[node]]
	}
	return slices.DeleteFunc(code, func(in *instruction) bool {
		return in.isMove && in.result.name == in.operands[0].registers[0].name
	})
}

// graph has a node for each temporary, and for each register that temporaries may have.
type graph struct {
	*processor
	nodeOf     map[*register]int
	registers  []*register
	neighbours [][]int
	cost       []int
	isMerged   []bool
}

func (g *graph) palette(node int) []string {
	if g.registers[node].isFloat {
		return g.floats
	}
	return g.words
}

func (a *assembler) interference(routine string, code []*instruction) *graph {
	g := &graph{processor: &a.processor, nodeOf: map[*register]int{}}
	for _, in := range code {
		for _, r := range append(in.reads(), in.writes()...) {
			if r.isFixed && !slices.Contains(a.words, r.name) {
				continue
			}
			if _, ok := g.nodeOf[r]; !ok {
				g.nodeOf[r], g.registers, g.cost = len(g.registers), append(g.registers, r), append(g.cost, 0)
			}
			g.cost[g.nodeOf[r]] += in.weight()
		}
	}
	g.neighbours, g.isMerged = make([][]int, len(g.registers)), make([]bool, len(g.registers))
	before, after := g.liveness(code)
	for node := range before[0] {
		if r := g.registers[node]; !r.isFixed {
			panic(fmt.Sprintf("%s: %s may be used before it is set", routine, r.source.Name))
		}
	}
	for i, in := range code {
		for _, written := range g.nodes(in.writes()) {
			for _, live := range slices.Sorted(maps.Keys(after[i])) {
				if !in.isMove || g.registers[live] != in.operands[0].registers[0] {
					g.connect(written, live)
				}
			}
		}
	}
	return g
}

func (g *graph) nodes(registers []*register) (nodes []int) {
	for _, r := range registers {
		if node, ok := g.nodeOf[r]; ok {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (g *graph) connect(x, y int) {
	if x != y && g.registers[x].isFloat == g.registers[y].isFloat && !slices.Contains(g.neighbours[x], y) {
		g.neighbours[x], g.neighbours[y] = append(slices.Clip(g.neighbours[x]), y), append(slices.Clip(g.neighbours[y]), x)
	}
}

// liveness gives the nodes that are live before and after each instruction.
func (g *graph) liveness(code []*instruction) (before, after []map[int]bool) {
	places := map[*ir.Label]int{}
	for i, in := range code {
		before, after = append(before, map[int]bool{}), append(after, map[int]bool{})
		places[in.label] = i
	}
	for changed := true; changed; {
		changed = false
		for i, in := range slices.Backward(code) {
			if !in.ends {
				maps.Copy(after[i], before[i+1])
			}
			if in.target != nil {
				maps.Copy(after[i], before[places[in.target]])
			}
			live := maps.Clone(after[i])
			for _, node := range g.nodes(in.writes()) {
				delete(live, node)
			}
			for _, node := range g.nodes(in.reads()) {
				live[node] = true
			}
			before[i], changed = live, changed || len(live) != len(before[i])
		}
	}
	return before, after
}

// colour gives each node a place in its palette, always taking next the one with the fewest choices. If it
// comes to a node that has none, it gives that.
func (g *graph) colour() (colours []int, stuck int) {
	colours, taken := slices.Repeat([]int{uncoloured}, len(g.registers)), make([]uint64, len(g.registers))
	assign := func(node, colour int) {
		colours[node] = colour
		for _, other := range g.neighbours[node] {
			taken[other] |= 1 << colour
		}
	}
	for node, r := range g.registers {
		if r.isFixed {
			assign(node, slices.Index(g.words, r.name))
		}
	}
	for {
		next := uncoloured
		for node := range g.registers {
			if colours[node] == uncoloured && !g.isMerged[node] && (next == uncoloured || bits.OnesCount64(taken[node]) > bits.OnesCount64(taken[next])) {
				next = node
			}
		}
		if next == uncoloured {
			return colours, uncoloured
		}
		colour := bits.TrailingZeros64(^taken[next])
		if colour >= len(g.palette(next)) {
			return nil, next
		}
		assign(next, colour)
	}
}

// tryMerging gives a graph in which two registers are one node, or g if that cannot be coloured.
func (g *graph) tryMerging(x, y *register) *graph {
	pair := g.nodes([]*register{x, y})
	if len(pair) < 2 || pair[0] == pair[1] || slices.Contains(g.neighbours[pair[0]], pair[1]) {
		return g
	}
	kept, gone := pair[0], pair[1]
	if g.registers[gone].isFixed {
		kept, gone = gone, kept
	}
	if g.registers[gone].isFixed {
		return g
	}
	merged := *g
	merged.nodeOf, merged.neighbours, merged.isMerged = maps.Clone(g.nodeOf), slices.Clone(g.neighbours), slices.Clone(g.isMerged)
	merged.isMerged[gone] = true
	for _, other := range g.neighbours[gone] {
		merged.connect(kept, other)
	}
	for r, node := range merged.nodeOf {
		if node == gone {
			merged.nodeOf[r] = kept
		}
	}
	if _, stuck := merged.colour(); stuck != uncoloured {
		return g
	}
	return &merged
}

// cheapestNear chooses what to spill: the temporary with the least use for the trouble that it makes.
func (g *graph) cheapestNear(routine string, stuck int) *register {
	candidates := slices.DeleteFunc(append([]int{stuck}, g.neighbours[stuck]...), func(node int) bool {
		r := g.registers[node]
		return r.isFixed || r.isBrief || r.isFloat
	})
	if len(candidates) == 0 {
		panic(routine + ": too few registers")
	}
	return g.registers[slices.MinFunc(candidates, func(x, y int) int {
		return cmp.Compare(g.cost[x]*len(g.neighbours[y]), g.cost[y]*len(g.neighbours[x]))
	})]
}

// SpillSlots is the length of State.spills.
const SpillSlots = 12

// spill keeps r in a slot of the state, from which each instruction that needs it takes it.
func (a *assembler) spill(code []*instruction, r *register, slot int) []*instruction {
	if slot == SpillSlots {
		panic("too many temporaries are live at once")
	}
	home := literal(fmt.Sprintf("(State_spills+%d)(rSTATE)", 8*slot))
	a.code = nil
	for _, in := range code {
		brief := &register{isBrief: true, source: r.source}
		if a.isRare = in.isRare; slices.Contains(in.reads(), r) {
			a.define(a.move, brief, home)
		}
		for i, o := range in.operands {
			in.operands[i].registers = slices.Clone(o.registers)
			for j := range o.registers {
				if o.registers[j] == r {
					in.operands[i].registers[j] = brief
				}
			}
		}
		if a.code = append(a.code, in); in.result == r {
			in.result = brief
			a.emit(a.move, brief.operand(), home) // which changes no flags
		}
	}
	return a.code
}
