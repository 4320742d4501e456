// Randomcalls makes a random sequence of calls of gopher-lua's API for each of some seeds, and prints all
// that it sees.
//
//	randomcalls FIRST COUNT
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/programs/must"
)

const callsPerSeed = 400

func main() {
	first, count := must.Get(strconv.ParseUint(os.Args[1], 10, 64)), must.Get(strconv.ParseUint(os.Args[2], 10, 64))
	out := bufio.NewWriter(os.Stdout)
	for seed := first; seed < first+count; seed++ {
		play(seed, out)
	}
	must.Do(out.Flush())
}

// game is one sequence. It names objects by their pointers, so the output also shows their identity.
type game struct {
	*rand.Rand
	L          *lua.LState // that the next call is made on
	out        io.Writer
	seed       uint64
	depth      int
	script     *lua.LTable
	names      map[lua.LValue]string
	objects    []lua.LValue
	tables     []*lua.LTable
	lists      []*lua.LTable // they never have holes, at which Insert and Remove are not defined
	metatables []*lua.LTable
	userdata   []*lua.LUserData
	coroutines []*lua.LState
}

func play(seed uint64, out io.Writer) {
	g := &game{Rand: rand.New(rand.NewPCG(seed, 0)), L: lua.NewState(), out: out, seed: seed, names: map[lua.LValue]string{}}
	must.Do(g.L.DoString(script))
	g.script = g.L.CheckTable(-1)
	g.L.Pop(1)
	g.setUp()
	for range callsPerSeed {
		g.move()
	}
	g.L.Close()
	for _, tb := range slices.Concat(g.tables, g.lists, g.metatables) {
		g.say("closed", tb, g.pairs(tb))
	}
}

// move makes one call, under protection: in a Go function, which leaves the stack as it found it.
func (g *game) move() {
	move := moves[g.IntN(len(moves))]
	outer := g.L
	err := outer.CallByParam(lua.P{Protect: true, Fn: outer.NewFunction(func(L *lua.LState) int {
		g.L = L
		g.say(append([]any{move.name}, move.make(g)...)...)
		return 0
	})}, g.values(4)...)
	if g.L = outer; err != nil {
		g.say(move.name, err)
	}
}

func (g *game) say(items ...any) {
	must.Get(fmt.Fprintf(g.out, "seed %d: %s\n", g.seed, g.show(items)))
}

func (g *game) show(item any) string {
	switch v := item.(type) {
	case []any:
		return showAll(g, v)
	case []lua.LValue:
		return "[" + showAll(g, v) + "]"
	case error:
		if e, ok := errors.AsType[*lua.ApiError](v); ok {
			return fmt.Sprint("error ", e.Type, " ", g.show(e.Object))
		}
	case lua.LString:
		return strconv.Quote(string(v))
	case *lua.LTable, *lua.LUserData, *lua.LFunction, *lua.LState:
		object := v.(lua.LValue)
		if g.names[object] == "" {
			g.names[object] = fmt.Sprint(object.Type(), len(g.names))
		}
		return g.names[object]
	}
	return fmt.Sprint(item)
}

func showAll[T any](g *game, items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, g.show(item))
	}
	return strings.Join(texts, " ")
}

// pairs is sorted, since ForEach has no order on gopher-lua.
func (g *game) pairs(tb *lua.LTable) []string {
	var pairs []string
	tb.ForEach(func(k, v lua.LValue) { pairs = append(pairs, g.show(k)+"="+g.show(v)) })
	slices.Sort(pairs)
	return pairs
}

// keep names an object, and lets later calls pick it.
func keep[T lua.LValue](g *game, among *[]T, object T) T {
	g.show(object)
	*among, g.objects = append(*among, object), append(g.objects, object)
	return object
}

func pick[T any](g *game, among []T) T { return among[g.IntN(len(among))] }

var scalars = []lua.LValue{
	lua.LTrue, lua.LFalse, lua.LNumber(0), lua.LNumber(-1), lua.LNumber(2.5), lua.LNumber(1 << 53), lua.LNumber(1e100),
	lua.LString(""), lua.LString("12"), lua.LString("0x10"), lua.LString("1e2"), lua.LString("a\x00b"),
	lua.LString(strings.Repeat("long ", 10)), lua.LString(strings.Repeat("é", 600)),
}

func (g *game) name() string { return "k" + strconv.Itoa(g.IntN(1+g.IntN(24))) }

// key gives any value but nil.
func (g *game) key() lua.LValue {
	switch g.IntN(4) {
	case 0:
		return lua.LString(g.name())
	case 1:
		return lua.LNumber(1 + g.IntN(8))
	case 2:
		return pick(g, scalars)
	}
	return pick(g, g.objects)
}

func (g *game) value() lua.LValue {
	if g.IntN(6) == 0 {
		return lua.LNil
	}
	return g.key()
}

func (g *game) values(most int) []lua.LValue {
	values := make([]lua.LValue, g.IntN(most+1))
	for i := range values {
		values[i] = g.value()
	}
	return values
}

func (g *game) stack() (values []lua.LValue) {
	for i := 1; i <= g.L.GetTop(); i++ {
		values = append(values, g.L.Get(i))
	}
	return values
}

// call calls one of the script's functions, and gives its results.
func (g *game) call(name string, args ...lua.LValue) []lua.LValue {
	g.L.SetTop(0)
	must.Do(g.L.CallByParam(lua.P{Fn: g.script.RawGetString(name), NRet: lua.MultRet}, args...))
	return g.stack()
}
