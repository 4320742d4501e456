package bytecode

// maxNamedIndex is the largest integer key that messages call "integer index", as C Lua's do.
const maxNamedIndex = 255

// LocalAt returns the nth local, counting from 1, of those that are active at pc.
func (f *Function) LocalAt(n int, pc PC) (Local, bool) {
	for _, local := range f.Locals {
		if local.Start <= pc && pc < local.End {
			if n--; n == 0 {
				return local, true
			}
		}
	}
	return Local{}, false
}

// DescribeCall names the function that the instruction at pc calls. Beyond the kinds of
// DescribeRegister there are "for iterator" and "metamethod".
func (f *Function) DescribeCall(pc PC) (kind, name string) {
	in := &f.Code[pc]
	switch event := formats[in.Op].event; {
	case in.Op == Call || in.Op == TailCall:
		return f.DescribeRegister(pc, in.A)
	case in.Op == IterCall:
		return "for iterator", "for iterator"
	case event != "":
		return "metamethod", event
	}
	return "", ""
}

// DescribeRegister says where the value came from that a register holds as the instruction at pc
// starts. The kind is "local", "global", "field", "method", "upvalue", "constant", or "" if unknown.
func (f *Function) DescribeRegister(pc PC, register uint8) (kind, name string) {
	local, at := f.origin(pc, register)
	if at < 0 {
		return f.variable(local, at)
	}
	switch in := &f.Code[at]; in.Op {
	case LoadK:
		if c := f.Constants[in.K]; c.Kind == String {
			return "constant", c.Text
		}
	case GetUpField:
		return fieldKind(f.Upvalues[in.B].Name), f.Constants[in.K].Text
	case GetField:
		return f.fieldKindOf(at, in.B), f.Constants[in.K].Text
	case GetInt:
		if in.K <= maxNamedIndex {
			return "field", "integer index"
		}
		return f.fieldKindOf(at, in.B), "?"
	case GetIndex:
		return f.describeIndex(at)
	case Self:
		return "method", f.Constants[in.K].Text
	}
	return f.variable(local, at)
}

func (f *Function) describeIndex(pc PC) (kind, name string) {
	in := &f.Code[pc]
	var key Constant
	if _, at := f.origin(pc, in.C); at >= 0 && f.Code[at].Op == LoadK {
		key = f.Constants[f.Code[at].K]
	}
	switch {
	case key.Kind == Integer && key.Bits <= maxNamedIndex:
		return "field", "integer index"
	case key.Kind != String:
		return f.fieldKindOf(pc, in.B), "?"
	case in.B == in.A+1 && in.C == in.A+2: // only a method with a long name is fetched so
		return "method", key.Text
	}
	return f.fieldKindOf(pc, in.B), key.Text
}

// variable describes the result of origin, if it is a local or an upvalue.
func (f *Function) variable(local string, at PC) (kind, name string) {
	switch {
	case local != "":
		return "local", local
	case at < 0 || f.Code[at].Op != GetUp:
		return "", ""
	}
	if name = f.Upvalues[f.Code[at].B].Name; name == "" {
		name = "?"
	}
	return "upvalue", name
}

func (f *Function) fieldKindOf(pc PC, table uint8) string {
	_, name := f.variable(f.origin(pc, table))
	return fieldKind(name)
}

func fieldKind(tableName string) string {
	if tableName == "_ENV" {
		return "global"
	}
	return "field"
}

// origin follows a register's value back through copies, to a local or else to the instruction
// that made it. The instruction is -1 for a local, and when it cannot be told.
func (f *Function) origin(pc PC, register uint8) (local string, at PC) {
	const maxCopies = 4 // the compiler makes two at most; loaded code must not cost more
	for range maxCopies {
		for _, local := range f.Locals {
			if local.Register == register && local.Start <= pc && pc < local.End {
				return local.Name, -1
			}
		}
		if pc = f.soleWriter(pc, register); pc < 0 {
			break
		}
		in := &f.Code[pc]
		if in.Op != Move && in.Op != GetCell {
			return "", pc
		}
		if in.B >= in.A {
			break
		}
		register = in.B
	}
	return "", -1
}

// soleWriter returns the last instruction before pc to write a register, or -1 if a jump can skip it.
func (f *Function) soleWriter(pc PC, register uint8) PC {
	at := pc - 1
	for ; at >= 0; at-- {
		if first, count := f.Code[at].written(); first <= int(register) && int(register) < first+count {
			break
		}
	}
	for i := range at {
		if target := f.Code[i].Target; at < target && target <= pc {
			return -1
		}
	}
	return at
}
