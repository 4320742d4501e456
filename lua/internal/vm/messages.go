package vm

import "fmt"

// operand says where an instruction got a value, so that a message can name it.
type operand struct {
	source operandSource
	index  uint8
}

type operandSource uint8

const (
	fromElsewhere operandSource = iota
	fromRegister
	fromUpvalue
)

func inRegister(r uint8) operand { return operand{fromRegister, r} }
func inUpvalue(i uint8) operand  { return operand{fromUpvalue, i} }

func (s *State) valueOf(o operand) Value {
	if o.source == fromUpvalue {
		return s.get(s.upvalueCell(o.index), cellValue)
	}
	return s.load(s.register(o.index))
}

// describe gives " (local 'x')" or the like for an operand of the current instruction. May collect.
func (s *State) describe(o operand) string {
	if o.source == fromElsewhere {
		return ""
	}
	code := s.code()
	f := s.Debug().decode(code)
	if o.source == fromRegister {
		return described(f.DescribeRegister(s.Debug().bytecodePC(code, s.pc), o.index))
	}
	if name := f.Upvalues[o.index].Name; name != "" {
		return described("upvalue", name)
	}
	return described("upvalue", "?")
}

func described(kind, name string) string {
	if kind == "" {
		return ""
	}
	return fmt.Sprintf(" (%s '%s')", kind, excerpt(name))
}

func (s *State) typeError(v Value, action string, from operand) {
	typeName := s.TypeName(v)
	s.runtimeError("attempt to %s a %s value%s", action, typeName, s.describe(from))
}

func (s *State) callError(v Value, then continuation) {
	s.GopherOperandError(EventCall, v, v)
	typeName := s.TypeName(v)
	caller, _ := s.Debug().FrameAt(Nil, 0)
	s.runtimeError("attempt to call a %s value%s", typeName, described(s.Debug().nameCallee(caller, then)))
}
