package bytecode

import (
	"strings"
	"testing"
)

func TestVerifyNamesTheFault(t *testing.T) {
	type code = []Instruction
	for _, test := range []struct {
		fault string
		code  code // of a function with two parameters; a Return follows
	}{
		{"unknown operation", code{{Op: OpCount}}},
		{"unused operand", code{{Op: LoadK, Target: 9}}},
		{"register out of range", code{{Op: LoadNil, A: 7, B: 2}}},
		{"register out of range", code{{Op: Self, A: 7, Live: 1}}},
		{"operand is not live", code{{Op: Add, C: 2, Live: 2}}},
		{"operand is not live", code{{Op: Call, B: 3, C: 1, Live: 2}}},
		{"live on entry", code{{Op: LoadK, Live: 3}}},
		{"live afterwards", code{{Op: LoadK, A: 3, Live: 2}, {Op: Move, B: 3, Live: 4}}},
		{"live afterwards", code{{Op: Call, B: 1, C: 1, Live: 2}, {Op: Move, Live: 1}}},
		{"live at the target", code{{Op: Test, Target: 2, Live: 2}, {Op: LoadK, A: 2, Live: 2}, {Op: Move, Live: 3}}},
		{"constant out of range", code{{Op: LoadK, K: 3}}},
		{"not a name", code{{Op: GetField, K: 1, Live: 1}}},
		{"not a number", code{{Op: AddK, Live: 1}}},
		{"upvalue out of range", code{{Op: GetUp}}},
		{"function out of range", code{{Op: Closure, K: 1}}},
		{"captured register is not live", code{{Op: Closure, Live: 1}}},
		{"index is not positive", code{{Op: GetInt, Live: 1}}},
		{"repeated key", code{{Op: NewRecord, C: 2, Live: 2}}},
		{"keys out of range", code{{Op: NewRecord, C: 1, K: 3, Live: 2}}},
		{"too much spare room", code{{Op: NewRecord, C: 1, K: 2, Live: 2}}},
		{"longer than the code can fill", code{{Op: NewTable, K: 1 << 30}}},
		{"longer than the code can fill", code{{Op: SetList, B: 2, K: 1 << 30, Live: 2}}},
		{"no varargs", code{{Op: Vararg, C: 2}}},
		{"target out of range", code{{Op: Jump, Target: 2}}},
		{"no open values on entry", code{{Op: Return}}},
		{"producer and then a consumer", code{{Op: Call, B: 1, Live: 1}}},
		{"producer and then a consumer", code{{Op: LoadK}, {Op: Return}}},
		{"out of place", code{{Op: Call, A: 1, B: 1, Live: 2}, {Op: Return, A: 2, Live: 2}}},
		{"target takes open values", code{{Op: Jump, Target: 2}, {Op: Call, B: 1, Live: 1}, {Op: Return}}},
		{"IterLoop does not follow", code{{Op: LoadNil, B: 4}, {Op: IterCall, C: 1, Live: 4}}},
		{"not past its ForLoop", code{{Op: LoadNil, B: 3}, {Op: ForPrep, Live: 3}}},
	} {
		f := Function{
			Params:    2,
			Registers: 8,
			Code:      append(test.code, Instruction{Op: Return, B: 1}),
			Constants: []Constant{{Kind: String, Text: "x"}, {Kind: Integer}, {Kind: String, Text: "x"}},
			Keys:      []int32{0, 2, 0, MaxSpareFields + 1},
			Children:  []*Function{{Code: code{{Op: Return, B: 1}}, Upvalues: []Upvalue{{InRegister: true, Index: 1}}}},
		}
		if err := Verify(&f); err == nil || !strings.Contains(err.Error(), test.fault) {
			t.Errorf("%+v: got %v, want %q", test.code, err, test.fault)
		}
	}
}

func TestVerifyRefusesToFallOffTheEnd(t *testing.T) {
	for _, f := range []Function{{}, {Registers: 1, Code: []Instruction{{Op: LoadNil, B: 1}}}} {
		if Verify(&f) == nil {
			t.Errorf("accepted %+v", f.Code)
		}
	}
}

func TestEveryOperationHasAFormat(t *testing.T) {
	for op := range OpCount {
		if formats[op].name == "" {
			t.Errorf("operation %d has none", op)
		}
	}
}
