package persist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/vm"
)

// pathTo gives a shortest way from a root to an object, as in `_G.jobs[2] > upvalue log`.
func (g *graph) pathTo(object int) string {
	const shownSteps = 32
	holders := g.findHolders(object)
	chain := []int{object}
	for holders[object] != 0 {
		object = int(holders[object] - 1)
		chain = append(chain, object)
	}
	slices.Reverse(chain)
	path := g.nameOfRoot(object)
	for i := 1; i < len(chain); i++ {
		if i <= shownSteps/2 || len(chain)-i <= shownSteps/2 {
			path += g.stepBetween(g.object(chain[i-1]), g.object(chain[i]))
		} else if i == shownSteps/2+1 {
			path += " ... "
		}
	}
	return path
}

// findHolders gives one more than the number of the object that the walk came to each from, up to last. A root has 0.
func (g *graph) findHolders(last int) []uint32 {
	holders, isRoot := make([]uint32, last+1), map[vm.Value]bool{}
	g.eachRoot(func(v vm.Value, _, _ string) { isRoot[v] = true })
	for holder := range last {
		_ = g.eachPart(holder, func(v vm.Value) { // it has not failed before
			if g.KindOf(v) == vm.KindNone || !g.numbers.has(v) {
				return
			}
			if i := g.numbers.of(v); i > max(holder, len(g.tables)-1) && i <= last && holders[i] == 0 && !isRoot[v] {
				holders[i] = uint32(holder + 1)
			}
		})
	}
	return holders
}

func (g *graph) nameOfRoot(object int) (found string) {
	if object < len(g.tables) {
		return g.library.objects[g.tables[object]].name
	}
	g.eachRoot(func(v vm.Value, what, name string) {
		if v == g.object(object) && found == "" {
			if found = what; name != "" {
				found += " " + quoted(name)
			}
		}
	})
	if found == "" && g.entries[object] == entryChangedLibrary {
		_, name, _ := g.nameOf(g.object(object))
		return name.Function
	} else if found == "" {
		return "an object that waits for its finalizer"
	}
	return found
}

func quoted(text string) string { return fmt.Sprintf("%.60q", text) }

var isName = regexp.MustCompile(`^[A-Za-z_]\w{0,59}$`).MatchString

func variable(what, name string, number int) string {
	if !isName(name) {
		return fmt.Sprintf(" > %s %d", what, number)
	}
	return " > " + what + " " + name
}

func (g *graph) stepBetween(holder, v vm.Value) string {
	switch kind := g.KindOf(holder); {
	case kind == vm.KindCell:
		return ""
	case kind == vm.KindCoroutine:
		return g.stepOnStack(holder, v)
	case kind == vm.KindClosure:
		upvalues, _ := g.variablesOf(holder)
		i := slices.Index(g.Captured(holder), v)
		return variable("upvalue", upvalues[i].Name, i+1)
	case kind == vm.KindNative:
		return variable("upvalue", "", slices.Index(g.Captured(holder), v)+1)
	case g.Metatable(holder) == v:
		return " > metatable"
	}
	if i := slices.Index(g.List(holder), v); i >= 0 {
		return fmt.Sprintf("[%d]", i+1)
	} else if i := slices.Index(g.Fields(holder), v); i >= 0 {
		return g.subscript(g.Keys(g.LayoutOf(holder))[i])
	} else if i := slices.Index(g.Entries(holder), v); i%2 == 1 {
		return g.subscript(g.Entries(holder)[i-1])
	}
	return " > a key"
}

func (g *graph) subscript(key vm.Value) string {
	switch t := g.Type(key); {
	case t == vm.TypeString && isName(g.Text(key)):
		return "." + g.Text(key)
	case t == vm.TypeString:
		return "[" + quoted(g.Excerpt(key)) + "]"
	case t == vm.TypeNumber:
		return "[" + string(g.AppendNumber(nil, key)) + "]"
	case t == vm.TypeBoolean:
		return fmt.Sprintf("[%t]", key == vm.True)
	default:
		return "[a " + t.String() + "]"
	}
}

// variablesOf leaves alone what the state remembers of bytecode, which shows in its steps.
func (g *graph) variablesOf(closure vm.Value) ([]bytecode.Upvalue, []bytecode.Local) {
	upvalues, locals, _ := bytecode.DecodeVariables(g.Record(g.PrototypeOf(closure))) // the linker wrote it
	return upvalues, locals
}

func (g *graph) stepOnStack(co, v vm.Value) string {
	switch form := g.CoroutineFormOf(co); v {
	case form.Resumer:
		return " > its resumer"
	case form.Error:
		return " > its error"
	case form.Environment:
		return " > its environment"
	}
	g.describeCalls(co)
	stack := g.Stack(co)
	for _, call := range g.calls {
		if call.Function > 0 && stack[call.Function] == v {
			return " > a function under way"
		} else if slices.Contains(stack[call.FirstVararg:][:call.Varargs], v) {
			return " > ..." + g.placeOf(stack[call.Function], call.Instruction)
		}
		register := slices.Index(stack[call.FirstSlot:][:call.Slots], v)
		if register < 0 {
			continue
		} else if call.Function == 0 || !g.IsLuaFunction(stack[call.Function]) {
			break
		}
		return g.stepToRegister(stack[call.Function], call.Instruction, register)
	}
	return " > a value on its stack"
}

// stepToRegister names a local with the line that declares it, and anything else with the line that is under way.
func (g *graph) stepToRegister(closure vm.Value, instruction, register int) string {
	_, locals := g.variablesOf(closure)
	for _, local := range locals {
		if int(local.Register) != register || instruction < int(local.Start) || instruction >= int(local.End) {
			continue
		}
		place := g.placeOf(closure, max(int(local.Start)-1, 0))
		if strings.HasPrefix(local.Name, "(for ") {
			return " > a for loop" + place
		}
		return variable("local", local.Name, register+1) + place
	}
	return " > a temporary" + g.placeOf(closure, instruction)
}

func (g *graph) placeOf(closure vm.Value, instruction int) string {
	info := g.Debug().Describe(closure)
	source, line := strings.Trim(fmt.Sprintf("%q", info.ShortSource), `"`), info.Line
	bytecode.EachInstruction(g.Record(g.PrototypeOf(closure)), func(pc int, in *bytecode.Instruction) {
		if pc == instruction && in.Line > 0 {
			line = int(in.Line)
		}
	})
	if line <= 0 {
		return " (" + source + ")"
	}
	return fmt.Sprintf(" (%s:%d)", source, line)
}
