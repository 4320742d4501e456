package lua

// RawGet is tb.RawGet.
func (ls *LState) RawGet(tb *LTable, key LValue) LValue { return tb.RawGet(key) }

// RawGetInt is tb.RawGetInt.
func (ls *LState) RawGetInt(tb *LTable, key int) LValue { return tb.RawGetInt(key) }

// RawSet is tb.RawSet, and raises an error for a key that is nil or NaN.
func (ls *LState) RawSet(tb *LTable, key, value LValue) {
	if n, ok := key.(LNumber); ok && n != n {
		ls.RaiseError("table index is NaN")
	} else if isNil(key) {
		ls.RaiseError("table index is nil")
	}
	tb.RawSet(key, value)
}

// RawSetInt is tb.RawSetInt.
func (ls *LState) RawSetInt(tb *LTable, key int, value LValue) { tb.RawSetInt(key, value) }

// Next is tb.Next.
func (ls *LState) Next(tb *LTable, key LValue) (LValue, LValue) { return tb.Next(key) }

// ForEach is tb.ForEach.
func (ls *LState) ForEach(tb *LTable, cb func(LValue, LValue)) { tb.ForEach(cb) }

// GetGlobal reads a global variable, with metamethods.
func (ls *LState) GetGlobal(name string) LValue { return ls.GetField(ls.G.Global, name) }

// SetGlobal writes a global variable, with metamethods.
func (ls *LState) SetGlobal(name string, value LValue) { ls.SetField(ls.G.Global, name, value) }

// GetField is GetTable for a string.
func (ls *LState) GetField(obj LValue, skey string) LValue {
	if tb, ok := obj.(*LTable); ok {
		if v := tb.RawGetString(skey); !isNil(v) || metatableIn(tb.Metatable) == nil {
			return v
		}
	}
	return ls.GetTable(obj, LString(skey))
}

// GetTable gives obj[key], with metamethods. It follows them in Go, so that a plain table stays so.
func (ls *LState) GetTable(obj, key LValue) LValue {
	for range MaxTableGetLoop {
		tb, isTable := obj.(*LTable)
		if isTable {
			if v := tb.RawGet(key); !isNil(v) {
				return v
			}
		}
		switch handler := ls.handlerFor(obj, "__index", key).(type) {
		case *LNilType:
			return LNil
		case *LFunction:
			return ls.callOne(handler, obj, key)
		default:
			obj = handler
		}
	}
	ls.RaiseError("too many recursions in gettable")
	return nil
}

// SetField is SetTable for a string.
func (ls *LState) SetField(obj LValue, key string, value LValue) {
	if tb, ok := obj.(*LTable); ok && metatableIn(tb.Metatable) == nil {
		tb.RawSetString(key, value)
	} else {
		ls.SetTable(obj, LString(key), value)
	}
}

// SetTable performs obj[key] = value, with metamethods.
func (ls *LState) SetTable(obj, key, value LValue) {
	for range MaxTableGetLoop {
		handler := ls.handlerFor(obj, "__newindex", key)
		if tb, ok := obj.(*LTable); ok && (isNil(handler) || !isNil(tb.RawGet(key))) {
			ls.RawSet(tb, key, value)
			return
		} else if fn, ok := handler.(*LFunction); ok {
			ls.callOne(fn, obj, key, value)
			return
		}
		obj = handler
	}
	ls.RaiseError("too many recursions in settable")
}

// handlerFor gives the metamethod for indexing, which only a table can do without.
func (ls *LState) handlerFor(obj LValue, event string, key LValue) LValue {
	handler := ls.GetMetaField(obj, event)
	if _, isTable := obj.(*LTable); !isTable && isNil(handler) {
		ls.RaiseError("attempt to index a non-table object(%v) with key '%s'", orNil(obj).Type(), key.String())
	}
	return handler
}

func (ls *LState) callOne(fn LValue, args ...LValue) LValue {
	_ = ls.CallByParam(P{Fn: fn, NRet: 1}, args...) // it raises its errors
	result := ls.Get(-1)
	ls.Pop(1)
	return result
}
