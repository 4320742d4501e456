package lua

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Register sets a global to a Go function.
func (ls *LState) Register(name string, fn LGFunction) { ls.SetGlobal(name, ls.NewFunction(fn)) }

// SetFuncs puts Go functions in a table, each with its own copy of the upvalues, and gives the table.
func (ls *LState) SetFuncs(tb *LTable, funcs map[string]LGFunction, upvalues ...LValue) *LTable {
	for _, name := range slices.Sorted(maps.Keys(funcs)) {
		tb.RawSetString(name, ls.NewClosure(funcs[name], upvalues...))
	}
	return tb
}

// RegisterModule gives the loaded module of that name. If there is none, it makes one of the functions, in a global.
func (ls *LState) RegisterModule(name string, funcs map[string]LGFunction) LValue {
	loaded := ls.FindTable(ls.G.Registry, vm.LoadedKey, 1)
	if module, ok := ls.GetField(loaded, name).(*LTable); ok {
		return module
	}
	module, ok := ls.FindTable(ls.G.Global, name, len(funcs)).(*LTable)
	if !ok {
		ls.RaiseError("name conflict for module(%v)", name)
	}
	ls.SetField(loaded, name, ls.SetFuncs(module, funcs))
	return module
}

// FindTable follows a dotted name, and makes the tables that are missing. It gives LNil if another value is in the way.
func (ls *LState) FindTable(obj *LTable, n string, size int) LValue {
	for name := range strings.SplitSeq(n, ".") {
		switch next := obj.RawGetString(name).(type) {
		case *LTable:
			obj = next
		case *LNilType:
			made := ls.CreateTable(0, size)
			obj.RawSetString(name, made)
			obj = made
		default:
			return LNil
		}
	}
	return obj
}

// NewTypeMetatable gives the registry's table for a type, which it makes if it must.
func (ls *LState) NewTypeMetatable(typ string) *LTable {
	meta, ok := ls.GetTypeMetatable(typ).(*LTable)
	if !ok {
		meta = ls.NewTable()
		ls.SetField(ls.G.Registry, typ, meta)
	}
	return meta
}

// GetTypeMetatable gives the registry's value for a type.
func (ls *LState) GetTypeMetatable(typ string) LValue { return ls.GetField(ls.G.Registry, typ) }
