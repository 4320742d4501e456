// Package paths defines each fast path of the interpreter, once for all cores. table.go lists them.
//
// A path calls nothing and cannot be preempted; fuel bounds how long the paths run. One that cannot finish
// its instruction changes nothing that matters and stops, and step then performs the instruction in full.
// None trusts the type of what is in a register, and each burns the same fuel as step.
package paths

import (
	"slices"
	"strings"

	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// path performs an instruction.
type path func(instruction)

// leftToStep is the path of an opcode that has none.
func leftToStep(instruction) { Goto(stop()) }

// Extent is how far an instruction reaches, beyond its operands and its words.
type Extent uint8

// The extents.
const (
	Fixed   Extent = iota
	Open           // it takes values up to the top
	Counted        // operand C counts more words
)

// Opcode is a row of the table.
type Opcode struct {
	Name    string // of its constant in package vm
	Meaning string // the operation of package bytecode that step performs for it
	// Words is its size. It is also its fuel, in steps: a call pays for every word of its function, and a
	// jump pays for those that it crosses or is refunded.
	Words   int64
	Extent  Extent
	path    path
	unboxed unboxedPath // if it has one

	// A variant does what General does, and is quicker in some case.
	General *Opcode
	// A chained opcode is the variant of Unchained for where the instruction before it has computed register B,
	// or with ChainsC register C.
	Unchained *Opcode
	ChainsC   bool
	// A fused opcode is the variant of First for where Second comes next.
	First, Second *Opcode
	// Fed, if it is set, names an operand of Second that must be the register A of First.
	Fed string
}

// Opcodes is the table, with the variants at its end. An opcode is its position, from 1.
var Opcodes []*Opcode

func opcodeNamed(name string) *Opcode {
	i := slices.IndexFunc(Opcodes, func(op *Opcode) bool { return op.Name == name })
	if i < 0 {
		panic("no opcode is named " + name)
	}
	return Opcodes[i]
}

func (op *Opcode) plain() *Opcode {
	if op.General != nil {
		return op.General
	}
	return op
}

func (op *Opcode) begin() instruction { return instruction{Opcode: op, distance: readAhead(0)} }

func (op *Opcode) perform() { op.path(op.begin()) }

// enter performs the instruction at PC as this opcode.
func (op *Opcode) enter() { Shared(op.Name, nil, op.perform) }

// dispatch performs the instruction at PC.
func dispatch() {
	Dispatch("opcodes", opcodeByte, nil, func() (cases []Case) {
		for _, op := range Opcodes {
			cases = append(cases, Case{Key: op.Name, Name: op.Name, Body: op.perform})
		}
		return cases
	})
}

func add(name, meaning string, words int64, extent Extent, p path) *Opcode {
	op := &Opcode{Name: "op" + name, Meaning: meaning, Words: words, Extent: extent, path: p}
	Opcodes = append(Opcodes, op)
	return op
}

// floatVariant ends the name of the variant for an instruction that has met a float.
const floatVariant = "Float"

func (op *Opcode) variant(suffix string, p path) *Opcode {
	return &Opcode{Name: op.Name + suffix, Meaning: op.Meaning, Words: op.Words, Extent: op.Extent, path: p, General: op.plain()}
}

// fuse gives the variant of first that runs on into second, with no dispatch between them. Each stays a whole
// instruction, so a jump may land on the second, and either may stop.
func fuse(first, second *Opcode, fed string) *Opcode {
	joint := "Then"
	if fed != "" {
		joint = "Into"
	}
	fused := first.variant(joint+strings.TrimPrefix(second.Name, "op"), func(in instruction) { in.run(predecessor{}, in.distances()) })
	fused.First, fused.Second, fused.Fed = first, second, fed
	return fused
}

// predecessor is what an instruction knows of the one that has run on into it.
type predecessor struct {
	hasRun bool
	fed    string
	result Value
}

var registerNamed = map[string]Value{"a": registerA, "b": registerB, "c": registerC}

// distances reads ahead that of each instruction in a fused run.
func (op *Opcode) distances() (all []Int) {
	for words := int64(0); op != nil; op, words = op.Second, words+op.Words {
		all = append(all, readAhead(words))
	}
	return all
}

// run performs an opcode in line, with all that are fused to it.
func (op *Opcode) run(before predecessor, distances []Int) {
	in := instruction{Opcode: op, isFused: before.hasRun, distance: distances[0]}
	if op.First != nil {
		in.Opcode, in.follower = op.First, &follower{NewLabel("second"), op.Fed != "", Var[Value]("fed")}
	}
	Separately(func() {
		if before.fed != "" {
			Assume(registerNamed[before.fed], before.result)
		}
		in.path(in)
	})
	if op.First == nil {
		return
	}
	if in.follower.code.Here(); Target().CopiesFusedCode {
		op.Second.run(predecessor{true, op.Fed, in.follower.result}, distances[1:])
	} else {
		op.Second.enter()
	}
}

// Intrinsic is a row of the table of standard functions that the cores know.
type Intrinsic struct {
	Name, Comment string // of its constant in package vm
	path          func(nativeCall)
}

// Intrinsics is that table.
var Intrinsics []Intrinsic
