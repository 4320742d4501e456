package lua

import "slices"

// maxStack bounds the values on a state's stack.
const maxStack = 1 << 22

// GetTop gives the number of values on the stack.
func (ls *LState) GetTop() int { return len(ls.stack) - ls.base }

// Push puts a value on the stack.
func (ls *LState) Push(value LValue) {
	if len(ls.stack) >= maxStack {
		ls.overflow()
	}
	ls.stack = append(ls.stack, value)
}

func (ls *LState) overflow() {
	ls.truncate(ls.base)
	ls.RaiseError("registry overflow")
}

// Pop takes n values off the stack.
func (ls *LState) Pop(n int) {
	if n > ls.GetTop() {
		ls.underflow()
	}
	ls.truncate(len(ls.stack) - max(n, 0))
}

func (ls *LState) underflow() {
	ls.truncate(ls.base)
	ls.RaiseError("register underflow")
}

func (ls *LState) truncate(n int) {
	for i := len(ls.stack) - 1; i >= n; i-- {
		ls.stack[i] = nil
	}
	ls.stack = ls.stack[:n]
}

// position gives where an index is in ls.stack, which may be outside the running function's part.
func (ls *LState) position(idx int) int {
	if idx < 0 {
		return len(ls.stack) + idx
	}
	return ls.base + idx - 1
}

// SetTop drops values, or adds nils, until the last is at an index.
func (ls *LState) SetTop(idx int) {
	n := max(ls.position(idx)+1, ls.base)
	for len(ls.stack) < n {
		ls.Push(LNil)
	}
	ls.truncate(n)
}

// Get gives the value at an index: from 1 up, from -1 down, or one of those that are not of the stack.
func (ls *LState) Get(idx int) LValue {
	if idx <= RegistryIndex {
		return ls.getPseudo(idx)
	} else if at := ls.position(idx); at >= ls.base && at < len(ls.stack) {
		return ls.stack[at]
	}
	return LNil
}

func (ls *LState) getPseudo(idx int) LValue {
	switch idx {
	case RegistryIndex:
		return ls.G.Registry
	case EnvironIndex:
		return ls.environment()
	case GlobalsIndex:
		return ls.G.Global
	}
	if uv := ls.upvalueAt(idx); uv != nil {
		return uv.Value()
	}
	return LNil
}

func (ls *LState) upvalueAt(idx int) *Upvalue {
	if i := GlobalsIndex - idx - 1; ls.function != nil && i < len(ls.function.Upvalues) {
		return ls.function.Upvalues[i]
	}
	return nil
}

// Replace sets the value at an index, if there is one.
func (ls *LState) Replace(idx int, value LValue) {
	if idx <= RegistryIndex {
		ls.replacePseudo(idx, value)
	} else if at := ls.position(idx); at >= ls.base && at < len(ls.stack) {
		ls.stack[at] = value
	}
}

func (ls *LState) replacePseudo(idx int, value LValue) {
	table := func(role string) *LTable {
		tb, ok := value.(*LTable)
		if !ok {
			ls.RaiseError("%s must be a table(%v)", role, value.Type())
		}
		return tb
	}
	switch idx {
	case RegistryIndex:
		ls.G.Registry = table("registry")
	case GlobalsIndex:
		ls.G.Global = table("_G")
	case EnvironIndex:
		if ls.function == nil {
			ls.RaiseError("no calling environment")
		}
		ls.function.Env = table("environment")
	default:
		if uv := ls.upvalueAt(idx); uv != nil {
			uv.SetValue(value)
		}
	}
}

// Insert puts a value at an index, and moves those from there up.
func (ls *LState) Insert(value LValue, index int) {
	at := max(ls.position(index), ls.base)
	for len(ls.stack) < at {
		ls.Push(LNil)
	}
	ls.stack = slices.Insert(ls.stack, at, value)
}

// Remove takes out the value at an index, if there is one, and moves those above it down.
func (ls *LState) Remove(index int) {
	if at := ls.position(index); at >= ls.base && at < len(ls.stack) {
		ls.stack = slices.Delete(ls.stack, at, at+1)
	}
}

// XMoveTo moves the top n values to another stack.
func (ls *LState) XMoveTo(other *LState, n int) {
	if n = min(max(n, 0), ls.GetTop()); other != ls {
		other.stack = append(other.stack, ls.stack[len(ls.stack)-n:]...)
		ls.Pop(n)
	}
}
