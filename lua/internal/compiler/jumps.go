package compiler

import "github.com/tenure/tenure/lua/internal/bytecode"

// maxHops bounds the threading of one jump, which keeps it linear and ends cycles.
const maxHops = 8

// label is a place in the code. Until it is bound, the jumps to it form a list through their targets.
type label struct {
	isBound bool
	pc      bytecode.PC // if bound; else one more than the PC of the newest jump, or 0
}

func (g *generator) emitJump(line int32, in instruction, to *label) {
	in.Target = to.pc
	g.emit(line, in)
	if !to.isBound {
		to.pc = g.pc()
	}
}

func (g *generator) jump(line int32, to *label) { g.emitJump(line, instruction{Op: bytecode.Jump}, to) }

// jumpIfReachable is jump, for a jump that the source does not spell out.
func (g *generator) jumpIfReachable(line int32, to *label) {
	if g.lastTarget != g.pc() {
		if op := g.code[len(g.code)-1].Op; op == bytecode.Jump || op == bytecode.Return {
			return
		}
	}
	g.jump(line, to)
}

// bind ends a label that only earlier jumps go to.
func (g *generator) bind(l *label) {
	if l.pc != 0 {
		g.mark(l)
	}
}

// mark puts a label at the next instruction, for earlier and later jumps.
func (g *generator) mark(l *label) {
	for next := l.pc; next != 0; {
		in := &g.code[next-1]
		next, in.Target = in.Target, g.pc()
	}
	*l = label{isBound: true, pc: g.pc()}
	g.lastTarget = g.pc()
}

// threadJumps sends a jump to a Jump straight on, and makes a Jump to a Return return.
func (g *generator) threadJumps() {
	for pc := range g.code {
		in := &g.code[pc]
		if in.Op < bytecode.Jump || in.Op > bytecode.GeK {
			continue
		}
		// Line hooks count backward jumps, so a route may take only one, and must end behind it.
		for hop := 0; hop < maxHops && int(in.Target) > pc && g.code[in.Target].Op == bytecode.Jump; hop++ {
			next := g.code[in.Target].Target
			if int(next) > pc && next <= in.Target {
				break
			}
			in.Target = next
		}
		startsLine := pc == 0 || g.code[pc-1].Line != in.Line // then a line hook must see the Jump
		if target := g.code[in.Target]; in.Op == bytecode.Jump && target.Op == bytecode.Return && !startsLine {
			target.Live = in.Live // the locals that are active here stay readable
			*in = target
		}
	}
}

// namedLabel is a label of the source, as one try at generating its function left it.
type namedLabel struct {
	label
	try int32
}
