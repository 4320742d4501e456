package lua

import (
	"fmt"

	"github.com/tenure/tenure/lua/gopher/ast"
	"github.com/tenure/tenure/lua/gopher/internal/source"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/vm"
)

// FunctionProto is compiled code, which any number of states and goroutines can share. Its instructions are
// not gopher-lua's, so it has no fields for them.
type FunctionProto struct {
	SourceName                           string
	LineDefined, LastLineDefined         int
	NumUpvalues, NumParameters, IsVarArg uint8

	code   *source.Code // of a whole chunk
	origin *LFunction   // or else the function that has it
}

// The bits of IsVarArg.
const (
	VarArgHasArg   uint8 = 1
	VarArgIsVarArg uint8 = 2
	VarArgNeedsArg uint8 = 4
)

// Compile compiles what parse.Parse gave. Messages show the name.
func Compile(chunk []ast.Stmt, name string) (*FunctionProto, error) {
	code := source.Join(chunk)
	if _, err := code.Chunk(name); err != nil {
		return nil, err
	}
	return &FunctionProto{SourceName: name, IsVarArg: VarArgIsVarArg, code: code}, nil
}

// NewFunctionFromProto makes a function of a prototype, with the state's environment and no other upvalues.
func (ls *LState) NewFunctionFromProto(proto *FunctionProto) *LFunction {
	return &LFunction{Env: ls.environment(), Proto: proto, isOfHost: true}
}

// String says where the function is from.
func (fp *FunctionProto) String() string {
	return fmt.Sprintf("function <%s:%d,%d>", fp.SourceName, fp.LineDefined, fp.LastLineDefined)
}

func (fp *FunctionProto) describe(info vm.FunctionInfo, upvalues int) {
	fp.SourceName, fp.LineDefined, fp.LastLineDefined = info.ShortSource, info.Line, info.LastLine
	if fp.NumUpvalues, fp.NumParameters = uint8(upvalues), uint8(info.Params); info.IsVararg {
		fp.IsVarArg = VarArgIsVarArg
	}
}

// chunk is for a machine that has been entered. May collect.
func (fp *FunctionProto) chunk(entered *machine) (*bytecode.Chunk, error) {
	if fp.code != nil {
		return fp.code.Chunk(fp.SourceName)
	} else if fp.origin == nil {
		return nil, errNoCode
	}
	var dumped []byte
	dump := func(s *vm.State) {
		s.Push(held(s, fp.origin.link.handle))
		var b vm.Buffer
		b.Init(s)
		s.Dump(s.Top()-1, false, &b)
		dumped = append(dumped, b.Bytes()...)
		s.SetTop(s.Top() - 2)
	}
	if fp.origin.link.owner.Load() == entered {
		dump(entered.vm)
	} else if m := fp.origin.link.enterOwner(); m == nil {
		return nil, errNoCode
	} else if err := m.attempt(func() { dump(m.vm) }); err != nil {
		return nil, err
	}
	return bytecode.Load(dumped, fp.SourceName, nil)
}
