package argo

import (
	"context"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Gopher runs each script in a fresh gopher-lua state. Like Tenure, it compiles a script only once.
type Gopher struct {
	options   lua.Options
	functions map[string]*lua.FunctionProto
}

// NewGopher makes a runner whose states have these options. With SkipOpenLibs they get only the
// libraries that the scripts use.
func NewGopher(options lua.Options) *Gopher {
	return &Gopher{options, map[string]*lua.FunctionProto{}}
}

var usedLibraries = []struct {
	name string
	open lua.LGFunction
}{
	{lua.LoadLibName, lua.OpenPackage}, {lua.BaseLibName, lua.OpenBase}, {lua.TabLibName, lua.OpenTable},
	{lua.StringLibName, lua.OpenString}, {lua.MathLibName, lua.OpenMath}, {lua.OsLibName, lua.OpenOs},
}

// Check runs a health check.
func (g *Gopher) Check(ctx context.Context, c Check) (health Health, err error) {
	result, err := g.run(ctx, c.Script, c.Object, nil)
	if table, ok := result.(*lua.LTable); ok {
		health = Health{lua.LVAsString(table.RawGetString("status")), lua.LVAsString(table.RawGetString("message"))}
	}
	return health, err
}

// Act runs an action, and gives what it returns.
func (g *Gopher) Act(ctx context.Context, a Action) (any, error) {
	result, err := g.run(ctx, a.Script, a.Object, a.Parameters)
	return fromGopher(result), err
}

func (g *Gopher) compile(script Script) (*lua.FunctionProto, error) {
	if function := g.functions[script.Path]; function != nil {
		return function, nil
	}
	tree, err := parse.Parse(strings.NewReader(script.Source), script.Path)
	if err != nil {
		return nil, err
	}
	g.functions[script.Path], err = lua.Compile(tree, script.Path)
	return g.functions[script.Path], err
}

func (g *Gopher) run(ctx context.Context, script Script, object, parameters Object) (lua.LValue, error) {
	function, err := g.compile(script)
	if err != nil {
		return lua.LNil, err
	}
	state := lua.NewState(g.options)
	defer state.Close()
	if g.options.SkipOpenLibs {
		for _, library := range usedLibraries {
			state.Push(state.NewFunction(library.open))
			state.Push(lua.LString(library.name))
			state.Call(1, 0)
		}
	}
	state.SetContext(ctx)
	state.SetGlobal("obj", ToGopher(state, object))
	if parameters != nil {
		state.SetGlobal("actionParams", ToGopher(state, parameters))
	}
	state.Push(state.NewFunctionFromProto(function))
	if err := state.PCall(0, 1, nil); err != nil {
		return lua.LNil, err
	}
	return state.Get(-1), nil
}

// ToGopher builds an object field by field.
func ToGopher(state *lua.LState, x any) lua.LValue {
	switch x := x.(type) {
	case nil:
		return lua.LNil
	case string:
		return lua.LString(x)
	case bool:
		return lua.LBool(x)
	case int:
		return lua.LNumber(x)
	case float64:
		return lua.LNumber(x)
	case []any:
		list := state.CreateTable(len(x), 0)
		for _, item := range x {
			list.Append(ToGopher(state, item))
		}
		return list
	case map[string]any:
		table := state.CreateTable(0, len(x))
		for key, item := range x {
			table.RawSetString(key, ToGopher(state, item))
		}
		return table
	}
	panic(fmt.Sprintf("an object holds a %T", x))
}

func fromGopher(v lua.LValue) any {
	switch v := v.(type) {
	case lua.LString:
		return string(v)
	case lua.LBool:
		return bool(v)
	case lua.LNumber:
		return float64(v)
	case *lua.LTable:
		if list := make([]any, v.Len()); len(list) > 0 {
			for i := range list {
				list[i] = fromGopher(v.RawGetInt(i + 1))
			}
			return list
		}
		object := Object{}
		v.ForEach(func(key, item lua.LValue) { object[key.String()] = fromGopher(item) })
		return object
	}
	return nil
}
