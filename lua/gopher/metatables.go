package lua

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

func (ls *LState) metatableOf(obj LValue) (meta *LTable) {
	if field := metatableField(obj); field != nil {
		return metatableIn(*field)
	}
	m := ls.m
	m.inspect(func() { meta = metatableIn(m.export(m.vm.Metatable(m.sample(obj)))) })
	return meta
}

// sample gives a value that shares its metatable with obj. May collect.
func (m *machine) sample(obj LValue) vm.Value {
	switch obj.(type) {
	case LString:
		return m.vm.TypeString(vm.Nil)
	case *LFunction:
		return held(m.vm, m.template.resume)
	case *LState:
		return m.vm.Main()
	}
	return m.value(obj)
}

// GetMetatable gives what Lua's getmetatable does.
func (ls *LState) GetMetatable(obj LValue) LValue {
	meta := ls.metatableOf(obj)
	if meta == nil {
		return LNil
	} else if stand := meta.RawGetString("__metatable"); !isNil(stand) {
		return stand
	}
	return meta
}

// SetMetatable gives a table, a userdata, or all values of any other type a metatable or LNil.
func (ls *LState) SetMetatable(obj, mt LValue) {
	m := ls.m
	if metatableIn(mt) == nil && !isNil(mt) {
		ls.RaiseError("metatable must be a table or nil, but got %v", mt.Type())
	}
	switch v := obj.(type) {
	case *LTable:
		v.Metatable = mt
		if m := v.open(); m != nil {
			m.applyMetatable(v)
		}
	case *LUserData:
		v.Metatable = mt
	default:
		m.whileOpen(func() {
			m.push(mt)
			sample := m.sample(obj)
			m.vm.SetMetatable(sample, m.vm.Pop())
		})
	}
}

// applyMetatable lets a table's weakness follow its field now, if there is room. It leaves the machine.
func (m *machine) applyMetatable(tb *LTable) {
	m.vm.Proxies().Veil(m.object(&tb.link))
	if m.isBehind || !m.fits(func() { (*keeper)(m).Unveil(m.object(&tb.link)) }) {
		m.leave()
	}
}

// GetMetaField gives a field of obj's metatable, or LNil.
func (ls *LState) GetMetaField(obj LValue, event string) LValue {
	if meta := ls.metatableOf(obj); meta != nil {
		return meta.RawGetString(event)
	}
	return LNil
}

// CallMeta calls a metamethod with obj, and gives its result, or LNil if there is none.
func (ls *LState) CallMeta(obj LValue, event string) LValue {
	if handler, ok := ls.GetMetaField(obj, event).(*LFunction); ok {
		return ls.callOne(handler, obj)
	}
	return LNil
}

// ToStringMeta gives what Lua's tostring does.
func (ls *LState) ToStringMeta(lv LValue) LValue {
	if handler, ok := ls.GetMetaField(lv, "__tostring").(*LFunction); ok {
		return ls.callOne(handler, lv)
	}
	return LString(lv.String())
}

// ObjLen gives the length of a string or a table, or what __len does, and otherwise 0.
func (ls *LState) ObjLen(v1 LValue) int {
	if text, ok := v1.(LString); ok {
		return len(text)
	} else if n, ok := ls.CallMeta(v1, "__len").(LNumber); ok {
		return int(n)
	} else if tb, ok := v1.(*LTable); ok {
		return tb.Len()
	}
	return 0
}

// RawEqual compares without metamethods.
func (ls *LState) RawEqual(lhs, rhs LValue) bool { return lhs == rhs }

// Equal gives lhs == rhs, with metamethods.
func (ls *LState) Equal(lhs, rhs LValue) bool {
	if kind := lhs.Type(); lhs == rhs || kind != rhs.Type() || kind != LTTable && kind != LTUserData {
		return lhs == rhs
	}
	handler := ls.sharedHandler(lhs, rhs, "__eq")
	return handler != nil && LVAsBool(ls.callOne(handler, lhs, rhs))
}

// LessThan gives lhs < rhs, with metamethods.
func (ls *LState) LessThan(lhs, rhs LValue) bool {
	if lhs.Type() == rhs.Type() {
		if n, ok := lhs.(LNumber); ok {
			return n < rhs.(LNumber)
		} else if text, ok := lhs.(LString); ok {
			return text < rhs.(LString)
		} else if handler := ls.sharedHandler(lhs, rhs, "__lt"); handler != nil {
			return LVAsBool(ls.callOne(handler, lhs, rhs))
		}
	}
	ls.RaiseError("attempt to compare %v with %v", lhs.Type(), rhs.Type())
	return false
}

func (ls *LState) sharedHandler(lhs, rhs LValue, event string) *LFunction {
	if handler, ok := ls.GetMetaField(lhs, event).(*LFunction); ok && ls.GetMetaField(rhs, event) == handler {
		return handler
	}
	return nil
}

// Concat gives the text of the values joined by Lua's "..", with metamethods.
func (ls *LState) Concat(values ...LValue) string {
	if len(values) == 0 {
		return ""
	}
	right, left := values[len(values)-1], values[:len(values)-1]
	for len(left) > 0 {
		first := len(left)
		for first > 0 && LVCanConvToString(left[first-1]) && LVCanConvToString(right) {
			first--
		}
		if first == len(left) {
			right, left = ls.concatByHandler(left[first-1], right), left[:first-1]
			continue
		}
		var text strings.Builder
		for _, v := range left[first:] {
			text.WriteString(LVAsString(v))
		}
		text.WriteString(LVAsString(right))
		right, left = LString(text.String()), left[:first]
	}
	return LVAsString(right)
}

func (ls *LState) concatByHandler(lhs, rhs LValue) LValue {
	for _, operand := range [...]LValue{lhs, rhs} {
		if handler, ok := ls.GetMetaField(operand, "__concat").(*LFunction); ok {
			return ls.callOne(handler, lhs, rhs)
		}
	}
	ls.RaiseError("cannot perform concat operation between %v and %v", lhs.Type(), rhs.Type())
	return nil
}
