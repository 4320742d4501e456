package vm

import "github.com/tenure/tenure/raw"

// FunctionInfo describes a function, for the debug library.
type FunctionInfo struct {
	What             string // "Lua", "main" or "C"
	ShortSource      string
	Line, LastLine   int
	Params, Upvalues int
	IsVararg         bool
}

// Describe describes a function.
func (s Debug) Describe(function Value) FunctionInfo {
	code := s.codeOf(function)
	if code == Nil {
		return FunctionInfo{What: "C", ShortSource: "[C]", Line: -1, LastLine: -1, Upvalues: s.length(function), IsVararg: true}
	}
	info := FunctionInfo{
		What: "Lua", ShortSource: s.shortSource(code), Line: int(*s.u32(addr(code) + codeLines)), LastLine: int(*s.u32(addr(code) + codeLines + 4)),
		Params: int(*s.u8(addr(code) + codeParams)), Upvalues: s.length(function), IsVararg: *s.u8(addr(code) + codeVararg) != 0,
	}
	if info.Line == 0 {
		info.What = "main"
	}
	return info
}

// SourceOf gives the name of a function's chunk. May collect.
func (s Debug) SourceOf(function Value) Value {
	if code := s.codeOf(function); code != Nil {
		return s.get(code, codeSource)
	}
	return s.Strings().New("=[C]")
}

// EachLine visits the line of each instruction of the Lua function in a slot. visit may collect.
func (s Debug) EachLine(function Slot, visit func(line int)) {
	code := s.codeOf(s.Get(function))
	for pc := addr(code) + codeStream; pc < addr(code)+codeStream+slots(s.length(code)); pc += s.instruction(pc).size() {
		if line := s.lineAt(code, pc); line != 0 {
			visit(int(line))
		}
	}
	for i := range s.passedLinesIn(s.get(code, codePassed)) {
		visit(int(s.passedLinesIn(s.get(code, codePassed))[i].line))
	}
}

// ParameterName gives the name of parameter n of the function in a slot, or none. May collect.
func (s Debug) ParameterName(function Slot, n int64) string {
	code := s.codeOf(s.Get(function))
	if code == Nil || n < 1 || n > int64(*s.u8(addr(code) + codeParams)) {
		return ""
	}
	local, _ := s.decode(code).LocalAt(int(n), 0)
	return local.Name
}

// upvalueAt gives the address of the value of upvalue n of a function, or 0.
func (s Debug) upvalueAt(function Value, n int64) addr {
	switch {
	case n < 1 || n > int64(s.length(function)):
		return 0
	case s.IsLuaFunction(function):
		return addr(s.get(function, closureCells+addr(n-1)*word)) + cellValue
	}
	return addr(function) + nativeUpvalues + addr(n-1)*word
}

// UpvalueName gives the name of upvalue n, from 1, of the function in a slot, if it has one so
// numbered. May collect.
func (s Debug) UpvalueName(function Slot, n int64) (string, bool) {
	code := s.codeOf(s.Get(function))
	if exists := s.upvalueAt(s.Get(function), n) != 0; code == Nil || !exists {
		return "", exists
	}
	if name := s.decode(code).Upvalues[n-1].Name; name != "" {
		return name, true
	}
	return "(no name)", true
}

// UpvalueOf reads upvalue n of a function, or gives nil.
func (s Debug) UpvalueOf(function Value, n int64) Value { return s.load(s.upvalueAt(function, n)) }

// SetUpvalueOf writes upvalue n of a function, if it has one so numbered.
func (s Debug) SetUpvalueOf(function Value, n int64, v Value) {
	if at := s.upvalueAt(function, n); at != 0 {
		s.store(at, v)
	}
}

// UpvalueID gives a light userdata that stands for upvalue n of a function, or nil. May collect.
func (s Debug) UpvalueID(function Value, n int64) Value {
	const perFunction = 1 << 40 // sets a native function's apart from every identity in practice
	switch at := s.upvalueAt(function, n); {
	case at == 0:
		return Nil
	case s.IsLuaFunction(function):
		return raw.Immediate(s.Identity(Value(at - cellValue)))
	}
	return raw.Immediate(s.Identity(function) + uint64(n)*perFunction)
}

// JoinUpvalue makes upvalue n of a Lua function share upvalue m of another. Both must exist.
func (s Debug) JoinUpvalue(function Value, n int64, other Value, m int64) {
	s.store(addr(function)+closureCells+addr(n-1)*word, Value(s.upvalueAt(other, m)-cellValue))
}

// DetachUpvalue gives a Lua function an upvalue n of its own, which holds v. May collect.
func (s Debug) DetachUpvalue(function Value, n int64, v Value) {
	cell := s.allocate(newCell, &function, &v)
	s.storeInNew(cell, cellValue, v)
	s.store(addr(function)+closureCells+addr(n-1)*word, cell)
}
