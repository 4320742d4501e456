package lua

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Debug describes a call or a function. GetStack makes one, and GetInfo fills it.
type Debug struct {
	Name            string
	What            string // "Lua", "main" or "G"
	Source          string
	CurrentLine     int
	NUpvalues       int
	LineDefined     int
	LastLineDefined int

	depth int // of the call, from the bottom of its stack; 0 for none
}

const tracebackTitle = "stack traceback:"

func isTraced(err *ApiError) bool { return strings.Contains(err.StackTrace, tracebackTitle) }

// keepTraceback is the message handler of a call that has none.
func keepTraceback(s *vm.State, v vm.Value) vm.Value {
	s.Push(v)
	machineOf(s).trace = s.Debug().Traceback(vm.Nil, 0)
	return s.Pop()
}

// atLevel visits one of the state's calls, if it has so many.
func (ls *LState) atLevel(level int, visit func(vm.Frame)) {
	m := ls.m
	m.inspect(func() {
		co := m.existing(ls)
		if ls == m.caller && m.callerLevel == m.vm.Proxies().Level() {
			co = m.vm.Current()
		} else if co == vm.Nil {
			return
		}
		f, ok := m.vm.Debug().FrameAt(co, level)
		if ok {
			visit(f)
		}
		m.vm.Debug().ReleaseFrame(f)
	})
}

func (ls *LState) atCall(dbg *Debug, visit func(vm.Frame)) {
	if top, ok := ls.GetStack(0); ok && dbg.depth > 0 {
		ls.atLevel(top.depth-dbg.depth, visit)
	}
}

func (ls *LState) functionName() string {
	name := "?"
	ls.atLevel(0, func(f vm.Frame) { name = ls.m.vm.Debug().CalleeName(f) })
	return name
}

// Where gives "file:line:" for the call at a level, "[G]:" if that is in Go, and "" if there is none.
func (ls *LState) Where(level int) (where string) {
	ls.atLevel(level, func(f vm.Frame) { where = ls.m.vm.Debug().Place(f) })
	return where
}

// GetStack finds the call at a level, where 0 is the running function's.
func (ls *LState) GetStack(level int) (*Debug, bool) {
	dbg := new(Debug)
	ls.atLevel(level, func(f vm.Frame) { dbg.depth = f.Depth() })
	return dbg, dbg.depth > 0
}

// GetInfo fills the fields that the letters of what ask for: S, l, n and u, as in lua_getinfo. With f it gives
// the function. After a ">" it describes fn, and not a call.
func (ls *LState) GetInfo(what string, dbg *Debug, fn LValue) (LValue, error) {
	line, name, isOutermost := -1, "", false
	what, isOfFunction := strings.CutPrefix(what, ">")
	if !isOfFunction {
		fn = LNil
		ls.atCall(dbg, func(f vm.Frame) {
			d := ls.m.vm.Debug()
			line, name, isOutermost = d.LineOf(f), d.CalleeName(f), f.Depth() == 1
			fn = ls.m.export(d.FunctionOf(f))
		})
	}
	function, ok := fn.(*LFunction)
	if !ok {
		return LNil, runError("can not get debug info(an object in not a function)")
	}
	result := LNil
	for _, letter := range what {
		switch letter {
		case 'f':
			result = fn
		case 'S':
			dbg.describe(function, isOutermost)
		case 'l':
			dbg.CurrentLine = line
		case 'n':
			dbg.Name = name
		case 'u':
			dbg.NUpvalues = len(function.Upvalues)
		default:
			return LNil, runError("invalid what: " + string(letter))
		}
	}
	return result, nil
}

func (dbg *Debug) describe(fn *LFunction, isOutermost bool) {
	switch {
	case isOutermost:
		dbg.What = "main"
	case fn.IsG:
		dbg.What = "G"
	default:
		dbg.What = "Lua"
	}
	if p := fn.Proto; p != nil {
		dbg.Source, dbg.LineDefined, dbg.LastLineDefined = p.SourceName, p.LineDefined, p.LastLineDefined
	}
}

// GetLocal gives the name and the value of a call's local variable, from 1, or no name.
func (ls *LState) GetLocal(dbg *Debug, no int) (name string, value LValue) {
	value = LNil
	ls.atCall(dbg, func(f vm.Frame) {
		var v vm.Value
		name, v = ls.m.vm.Debug().Local(f, int64(max(no, 0)))
		value = ls.m.export(v)
	})
	return localName(name), value
}

// SetLocal writes a call's local variable, and gives its name if it exists.
func (ls *LState) SetLocal(dbg *Debug, no int, lv LValue) (name string) {
	ls.atCall(dbg, func(f vm.Frame) {
		ls.m.push(lv)
		name = ls.m.vm.Debug().SetLocal(f, int64(max(no, 0)), ls.m.vm.Top())
		ls.m.vm.Pop()
	})
	return localName(name)
}

func localName(name string) string {
	if strings.HasSuffix(name, "temporary)") {
		return "(*temporary)"
	}
	return name
}

// GetUpvalue gives the name and the value of a Lua function's upvalue, from 1, or no name.
func (ls *LState) GetUpvalue(fn *LFunction, no int) (name string, value LValue) {
	if fn.IsG || no < 1 || no > len(fn.Upvalues) {
		return "", LNil
	}
	m, uv := ls.m, fn.Upvalues[no-1]
	m.inspect(func() {
		m.push(fn)
		name, _ = m.vm.Debug().UpvalueName(m.vm.Top(), uv.number)
		m.vm.Pop()
	})
	return name, uv.Value()
}

// SetUpvalue writes a Lua function's upvalue, and gives its name if it exists.
func (ls *LState) SetUpvalue(fn *LFunction, no int, lv LValue) string {
	name, _ := ls.GetUpvalue(fn, no)
	if name != "" {
		fn.Upvalues[no-1].SetValue(lv)
	}
	return name
}
