package bytecode

import "sort"

// lookAround bounds the instructions and the locals that are searched for one name.
const lookAround = 256

// NameChildren gives each child's index, with the start of the name under which it is stored: that of a
// variable or of a field. It leaves out a function that is only passed or returned.
func (f *Function) NameChildren(visit func(child int, name string)) {
	for pc := 0; pc < len(f.Code) && len(f.Children) > 0; pc++ {
		if in := &f.Code[pc]; in.Op == Closure {
			if name := f.closureName(PC(pc)); name != "" {
				visit(int(in.K), name[:min(len(name), MaxShortString)])
			}
		}
	}
}

func (f *Function) closureName(pc PC) string {
	register := f.Code[pc].A
	if int(pc)+1 == len(f.Code) {
		return ""
	}
	if next := &f.Code[pc+1]; next.B == register {
		switch next.Op {
		case SetField, SetUpField:
			return f.Constants[next.K].Text
		case SetUp:
			return f.Upvalues[next.A].Name
		case SetCell, NewCell:
			return f.localIn(next.A, pc+2)
		}
	}
	if name := f.localIn(register, pc+1); name != "" {
		return name
	}
	for _, in := range f.Code[pc+1 : min(int(pc)+lookAround, len(f.Code))] {
		if in.Live <= register || in.Op == Call && in.A < register {
			break
		}
		if i := int(register) - int(in.B); in.Op == NewRecord && i >= 0 && i < int(in.C) {
			return f.Constants[f.Keys[int(in.K)+i]].Text
		}
	}
	return ""
}

// localIn names the local that a register holds at pc, if that was declared not long before.
func (f *Function) localIn(register uint8, pc PC) string {
	end := sort.Search(len(f.Locals), func(i int) bool { return f.Locals[i].Start > pc })
	for i := end - 1; i >= max(end-lookAround, 0); i-- {
		if local := &f.Locals[i]; local.Register == register && pc < local.End {
			return local.Name
		}
	}
	return ""
}
