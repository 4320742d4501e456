package lua_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

func add(c lua.Call) error { return c.Return(lua.Int(c.CheckInt(1) + c.CheckInt(2))) }

type point struct{ X, Y int }

var pointClass = lua.Class[*point]{
	Name: "Point",
	Methods: map[string]lua.Func{
		"sum": func(c lua.Call) error {
			p := lua.CheckUserdata[*point](c, 1)
			return c.Return(lua.Int(int64(p.X + p.Y)))
		},
		"move":       lua.Wrap(func(p *point, dx int) { p.X += dx }),
		"__add":      lua.Wrap(func(p, q *point) *point { return &point{p.X + q.X, p.Y + q.Y} }),
		"__index":    lua.Wrap(func(p *point, key string) any { return map[string]any{"x": p.X, "y": p.Y}[key] }),
		"__tostring": lua.Wrap(func(p *point) string { return fmt.Sprint(*p) }),
	},
	Clone: func(p *point) (*point, error) { return &point{p.X, p.Y}, nil },
}

func (p *point) MarshalLua(s *lua.State) (lua.Value, error) { return pointClass.New(s, p) }

func TestTheFastFormAllocatesNothing(t *testing.T) {
	s := newState(t, small)
	buffer := make([]byte, 0, 16)
	check(s.SetGlobal("add", add))
	check(s.SetGlobal("p", &point{1, 2}))
	check(s.SetGlobal("length", func(c lua.Call) error {
		text, err := c.Check(1, lua.TypeString).AppendBytes(buffer)
		return errors.Join(err, c.Return(lua.Int(int64(len(text))), lua.String("bytes")))
	}))
	f := eval(s, "function() for i = 1, 100 do assert(add(i, p:sum()) == i + length('abc')) end end")
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	if n := testing.AllocsPerRun(20, func() { must(s.CallOne(ctx, f)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestBadArgumentsGetLuasMessages(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("add", add))
	check(s.SetGlobal("p", &point{1, 2}))
	check(s.SetGlobal("sum", pointClass.Methods["sum"]))
	check(s.SetGlobal("typed", func(text string, n int8, optional *float64, rest ...[]int) string {
		return fmt.Sprint(text, n, optional != nil, rest)
	}))
	expect(t, s, "return add('1', 2.0), typed(1, '2'), typed('a', 2, 3, {4}, {})", "3 12 false [] a2 true [[4] []]")
	for source, want := range map[string]string{
		"add(1)":                      "test:1: bad argument #2 to 'add' (number expected, got no value)",
		"add(1.5, 1)":                 "test:1: bad argument #1 to 'add' (number has no integer representation)",
		"sum({})":                     "test:1: bad argument #1 to 'sum' (Point expected, got table)",
		"sum(io.stdout)":              "(Point expected, got FILE*)",
		"p.move(nil, 1)":              "Point expected, got nil",
		"p:move({})":                  "test:1: bad argument #1 to 'move' (number expected, got table)",
		"typed()":                     "test:1: bad argument #1 to 'typed' (string expected, got no value)",
		"typed('a', 300)":             "test:1: bad argument #2 to 'typed' (300 is out of range for int8)",
		"typed('a', 1, nil, {1, {}})": "test:1: bad argument #4 to 'typed' (number expected, got table, at [2])",
	} {
		expectMessage(t, fail(s, source), want)
	}
}

func TestUserdataHaveMethodsAndMetamethods(t *testing.T) {
	s := newState(t, stressed)
	p := &point{1, 2}
	check(s.SetGlobal("p", p))
	expect(t, s, "p:move(10) local q = p + p return q:sum(), q.x, q.z, tostring(q), type(q)", "26 22 nil {22 4} userdata")
	if must(lua.Userdata[*point](eval(s, "p"))) != p || p.X != 11 {
		t.Errorf("p is %v", p)
	}
	expectError(t, second(lua.Userdata[string](eval(s, "p"))), lua.ErrWrongType)
	expectError(t, second(lua.Userdata[*point](lua.Null())), lua.ErrWrongType)
}

func TestGoErrorsAndPanicsAreRaisedAndUnwrap(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("read", func() error { return fmt.Errorf("reading: %w", io.EOF) }))
	check(s.SetGlobal("crash", func() { panic("oops") }))
	expect(t, s, "return select(2, pcall(function() read() end)), select(2, pcall(crash))", "test:1: reading: EOF panic: oops")
	for _, source := range []string{"read()", "local _, e = pcall(read) error(e)", "coroutine.wrap(read)()"} {
		expectError(t, fail(s, source), io.EOF)
	}
	if err := fail(s, "pcall(read) error('other')"); errors.Is(err, io.EOF) {
		t.Errorf("%v unwraps to an error that was caught", err)
	}
	check(s.SetGlobal("typedNil", func() error { return (*fs.PathError)(nil) }))
	expectMessage(t, fail(s, "typedNil()"), "test:1: panic: runtime error")
	if e, ok := errors.AsType[*lua.PanicError](fail(s, "crash()")); !ok || e.Value != "oops" || !strings.Contains(e.Stack, "function_test.go") {
		t.Errorf("got %#v", e)
	}
}

func TestGoFunctionsCallBack(t *testing.T) {
	type key struct{}
	options := stressed
	options.Host = "tenant"
	s := newState(t, options)
	check(s.SetGlobal("apply", func(c lua.Call) error {
		results, err := c.State().Call(c.Context(), c.Arg(1), c.Args(2)...)
		if err != nil {
			return err
		}
		return c.Return(results...)
	}))
	check(s.SetGlobal("who", func(ctx context.Context, s *lua.State) (any, any, error) {
		return ctx.Value(key{}), s.Host(), s.Heap().Collect(-1)
	}))
	if got := fmt.Sprint(must(s.RunString(context.WithValue(background, key{}, "request"), "test", "return apply(apply, who)"))); got != "[request tenant]" {
		t.Errorf("got %s", got)
	}
	expect(t, s, "local e = {} return select(2, pcall(apply, error, e)) == e, select(2, pcall(apply, error))", "true nil")
	expect(t, s, "return select('#', apply(table.unpack, {}, 1, 500)), select('#', apply(select, 1, table.unpack({}, 1, 500)))", "500 500")
	expectMessage(t, fail(s, "coroutine.wrap(apply)(coroutine.yield)"), "yield across")

	s2 := newState(t, small)
	check(s2.SetGlobal("again", func(ctx context.Context, f lua.Value) error { return second(s2.Call(ctx, f, f)) }))
	expectMessage(t, fail(s2, "again(again)"), "stack overflow")
}

func TestGoFunctionsYield(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("pause", func(c lua.Call) error { return c.Yield(c.Args(1)...) }))
	var sum func(total int64) lua.Func
	sum = func(total int64) lua.Func {
		return func(c lua.Call) error {
			if c.NumArgs() == 0 {
				return c.Return(lua.String("total"), lua.Int(total))
			}
			total += c.CheckInt(1)
			return c.YieldThen(sum(total), lua.Int(total))
		}
	}
	check(s.SetGlobal("sum", sum(0)))
	expect(t, s, "local f = coroutine.wrap(function() return pcall(pause, 'a') end) return f(), f('b', 'c')", "a true b c")
	expect(t, s, "local f = coroutine.wrap(sum) return f(1), f(2), f(3), f()", "1 3 6 total 6")
	expectMessage(t, fail(s, "pause()"), "outside a coroutine")
}

func TestGoMemoryCountsAgainstTheLimit(t *testing.T) {
	s := newState(t, small)
	blobs := lua.Class[[]byte]{Name: "Blob", Size: func(b []byte) stats.Bytes { return stats.Bytes(len(b)) }}
	blob := make([]byte, 1<<20)
	check(s.SetGlobal("blob", func() (lua.Value, error) { return blobs.New(s, blob) }))
	check(s.SetGlobal("hold", func() error { return s.Charge(tenure.MiB) }))
	expect(t, s, "for i = 1, 50 do blob() end return pcall(function() local t = {} for i = 1, 5 do t[i] = blob() end end)", "false not enough memory")
	expectError(t, fail(s, "for i = 1, 5 do hold() end"), lua.ErrOutOfMemory)
	check(s.Uncharge(tenure.GiB))
	if charged := must(s.Heap().Stats(stats.WantMemory)).Memory.Charged; charged <= 0 || charged > 64*tenure.KiB {
		t.Errorf("%v is charged, where only the host objects should be", charged)
	}
}

func TestACallGoesOnFromErrorsThatItsScriptCatches(t *testing.T) {
	s := newState(t, stressed)
	f := eval(s, `function(fails)
		local function bad() return {} + 1 end
		local caught = {pcall(bad), coroutine.resume(coroutine.create(bad)), (pcall(table.sort, {1, 2}, bad))}
		return fails and bad() or #caught, caught[3]
	end`)
	for range 3 {
		expectMessage(t, second(s.Call(background, f, lua.Bool(true))), "arithmetic on a table")
		if got := must(s.Call(background, f, lua.Bool(false))); len(got) != 2 || got[0].String() != "3" || got[1].Truthy() {
			t.Errorf("got %v", got)
		}
	}
}

func TestAGoFunctionThatTakesOnlyNumbersIsStillAScope(t *testing.T) {
	s := newState(t, stressed)
	var made lua.Value
	check(s.SetGlobal("make", func(c lua.Call) error {
		made = must(s.ValueOf(c.Args(1)))
		return c.Return(made)
	}))
	expect(t, s, "return table.unpack(make(1, 2.5, true, false))", "1 2.5 true false")
	expectError(t, second(made.Len()), lua.ErrScopeClosed)
}

func TestWrappedArgumentsShareOneBound(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("strings", func(args ...string) int { return len(args) }))
	check(s.SetGlobal("values", func(args ...any) int { return len(args) }))
	check(s.SetGlobal("handles", func(args ...lua.Value) int { return len(args) }))
	check(fail(s, `local a = ("x"):rep(1 << 20) t = {} for i = 1, 100 do t[i] = a end`))
	expectMessage(t, fail(s, "strings(table.unpack(t))"), "too large")
	expectMessage(t, fail(s, "values(table.unpack(t))"), "too large")
	expect(t, s, "return strings(table.unpack(t, 1, 10)), values(table.unpack(t, 1, 10)), handles(table.unpack(t))", "10 10 100")
}

func TestAMethodTakesOnlyAReceiverOfItsClass(t *testing.T) {
	s := newState(t, stressed)
	lookalike := lua.Class[*point]{Name: "Other"}
	check(s.SetGlobal("p", &point{1, 2}))
	check(s.SetGlobal("other", must(lookalike.New(s, &point{}))))
	for source, got := range map[string]string{
		"p.move()": "no value", "p.move({X = 9}, 1)": "table", "p.move(other, 1)": "Other", "p.move({}, p)": "table",
		"getmetatable(p).__tostring({})": "table", "getmetatable(p).__add({}, {})": "table",
	} {
		expectMessage(t, fail(s, source), "(Point expected, got "+got+")")
	}
	expect(t, s, "p.move(p, 1) return (p + {X = 1}).x, ({X = 2} + p).x", "3 4")
}

func TestANilMethodIsNamed(t *testing.T) {
	class := lua.Class[int]{Name: "Half", Methods: map[string]lua.Func{"made": nil}}
	expectMessage(t, second(class.New(newState(t, small), 1)), "the method made of class Half is nil")
}

func TestFinalizersCallGoWhileTheStateCloses(t *testing.T) {
	s := newState(t, stressed)
	var released []string
	release := lua.Wrap(func(name string) {
		released = append(released, name)
		expectError(t, s.Close(background), lua.ErrBusy)
	})
	files := lua.Class[string]{Methods: map[string]lua.Func{"__gc": release}}
	must(files.New(s, "first"))
	must(files.New(s, "second"))
	check(s.SetGlobal("release", release))
	check(fail(s, `kept = setmetatable({}, {__gc = function() release("third") end})`))
	if err := s.Close(background); err != nil || strings.Join(released, " ") != "third second first" {
		t.Errorf("got %v and %v", released, err)
	}
}

func TestAFinalizerThatEndsItsGoroutineLeavesAStateThatCloses(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("quit", runtime.Goexit))
	check(fail(s, `kept = setmetatable({}, {__gc = quit})`))
	var closing sync.WaitGroup
	closing.Go(func() { t.Errorf("Close returned %v", s.Close(background)) })
	closing.Wait()
	expectError(t, fail(s, "return"), lua.ErrClosed)
	check(s.Close(background))
}
