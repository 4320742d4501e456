package vm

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
	asCallee // whatever the instruction calls
)

func inRegister(r uint8) operand { return operand{fromRegister, r} }
func inUpvalue(i uint8) operand  { return operand{fromUpvalue, i} }

func (s *State) valueOf(o operand) Value {
	if o.source == fromUpvalue {
		return s.get(s.stepper().upvalueCell(o.index), cellValue)
	}
	return s.load(s.register(o.index))
}

// messageRoom holds most messages, which then take no Go memory.
const messageRoom = 192

// messageCost is the steps of making one.
const messageCost = 50

// message joins parts, after the position in the running function if that is in Lua. May collect.
func (s messages) message(parts ...string) Value {
	text := make([]byte, 0, messageRoom)
	if f, ok := s.Debug().FrameAt(Nil, 0); ok && s.IsLuaFunction(s.Debug().FunctionOf(f)) {
		text = s.Debug().appendPosition(text, f, s.Debug().LineOf(f))
	}
	return s.finishMessage(text, parts)
}

// callersMessage joins parts, after the position of the code that called the running native function.
// May collect.
func (s messages) callersMessage(parts ...string) Value {
	return s.finishMessage(s.Debug().appendWhere(make([]byte, 0, messageRoom), 1), parts)
}

func (s messages) finishMessage(text []byte, parts []string) Value {
	s.Spend(messageCost)
	for _, part := range parts {
		text = append(text, part...)
	}
	return s.Strings().FromBytes(text)
}

// originOfOperand describes one of the current instruction. May collect.
func (s messages) originOfOperand(from operand) origin {
	if from.source == fromElsewhere {
		return origin{}
	}
	return s.Debug().originOf(s.code(), s.pc, from)
}

// May collect.
func (s messages) attemptMessage(action, typeName string, o origin) Value {
	if o.kind == "" {
		return s.message("attempt to ", action, " a ", typeName, " value")
	}
	return s.message("attempt to ", action, " a ", typeName, " value (", o.kind, " '", o.name, "')")
}

// May collect.
func (s messages) typeMessage(v Value, action string, from operand) Value {
	typeName := s.TypeName(v)
	return s.attemptMessage(action, typeName, s.originOfOperand(from))
}

// May collect.
func (s messages) fractionMessage(from operand) Value {
	if o := s.originOfOperand(from); o.kind != "" {
		return s.message("number (", o.kind, " '", o.name, "') has no integer representation")
	}
	return s.message("number has no integer representation")
}

// May collect.
func (s messages) callMessage(v Value, then continuation) Value {
	s.GopherOperandError(EventCall, v, v)
	typeName := s.TypeName(v)
	caller, _ := s.Debug().FrameAt(Nil, 0)
	kind, name := s.Debug().nameCallee(caller, then)
	return s.attemptMessage("call", typeName, origin{kind, name})
}

func (s messages) typeError(v Value, action string, from operand) {
	s.Throw(s.typeMessage(v, action, from))
}

// An instruction that fails in one of the usual ways ends with Raise, since a Go panic costs more than all the
// rest of an error. These two do so, and report it, if v is of a type that has no handler for the event.

func (s messages) failsToIndex(v Value, event Event, from operand) bool {
	if s.IsTable(v) || s.Gopher || s.Metamethod(v, event) != Nil {
		return false
	}
	s.Raise(s.typeMessage(v, "index", from))
	return true
}

func (s messages) failsToCall(v Value) bool {
	if s.IsFunction(v) || s.Proxies().isVeiled(v) || s.Metamethod(v, EventCall) != Nil {
		return false
	}
	s.Raise(s.callMessage(v, thenLua))
	return true
}
