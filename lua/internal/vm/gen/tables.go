package main

import (
	"bytes"
	"fmt"

	"github.com/tenure/tenure/lua/internal/vm/gen/backend"
	"github.com/tenure/tenure/lua/internal/vm/gen/paths"
)

// maxOpcode keeps the first word of an instruction below the codes that the collector borrows.
const maxOpcode = 0xFE

// tables gives the source of what Go needs to know of the opcodes and the intrinsics.
func tables() []byte {
	if len(paths.Opcodes) > maxOpcode {
		panic(fmt.Sprintf("there are %d opcodes, and room for %d", len(paths.Opcodes), maxOpcode))
	}
	var out bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("%spackage vm\n\nimport \"github.com/tenure/tenure/lua/internal/bytecode\"", backend.Banner)
	line("\nconst spillSlots = %d\n\nconst (\n_ opcode = iota", backend.SpillSlots)
	for _, op := range paths.Opcodes {
		line("%s", op.Name)
	}
	line(")\n\nvar opcodes = [256]opcodeInfo{")
	extents := [...]string{paths.Fixed: "fixedExtent", paths.Open: "openExtent", paths.Counted: "countedExtent"}
	for _, op := range paths.Opcodes {
		alone := op
		if op.First != nil {
			alone = op.First
		}
		if alone.Unchained != nil {
			alone = alone.Unchained
		}
		line("%s: {bytecode.%s, %d, %s, %s},", op.Name, op.Meaning, op.Words, extents[op.Extent], alone.Name)
	}
	line("}\n\n// plainOpcodes gives the usual opcode for each meaning.\nvar plainOpcodes = [bytecode.OpCount]opcode{")
	seen := map[string]bool{}
	for _, op := range paths.Opcodes {
		if !seen[op.Meaning] {
			seen[op.Meaning] = true
			line("bytecode.%s: %s,", op.Meaning, op.Name)
		}
	}
	line("}\n\n// fused gives the opcode for first where second follows it, or 0.\nfunc fused(first, second instruction) opcode {")
	line("pair := uint16(first.op)<<8 | uint16(second.op)")
	for _, isFed := range []bool{true, false} {
		line("switch pair {")
		for _, op := range paths.Opcodes {
			if op.First == nil || isFed != (op.Fed != "") {
				continue
			}
			if line("case uint16(%s)<<8 | uint16(%s):", op.First.Name, op.Second.Name); isFed {
				line("if second.%s == first.a {\nreturn %s\n}", op.Fed, op.Name)
			} else {
				line("return %s", op.Name)
			}
		}
		line("}")
	}
	line("return 0\n}\n\n// chained gives the opcode for in, where the instruction before has computed a float into a register.")
	line("func chained(in instruction, register uint8) opcode {\nswitch {")
	for _, op := range paths.Opcodes {
		if op.Unchained != nil {
			operand := map[bool]string{false: "b", true: "c"}[op.ChainsC]
			line("case in.op == %s && in.%s == register:\nreturn %s", op.Unchained.Name, operand, op.Name)
		}
	}
	line("}\nreturn in.op\n}\n\n// The intrinsics.\nconst (\n%s Intrinsic = iota", paths.Intrinsics[0].Name)
	for _, row := range paths.Intrinsics[1:] {
		line("%s // %s", row.Name, row.Comment)
	}
	line(")")
	return out.Bytes()
}
