package lua_test

import (
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

func clone(t *testing.T, template *lua.Template, options lua.CloneOptions) *lua.State {
	s := must(template.New(options))
	t.Cleanup(func() { check(errors.Join(s.Heap().Verify(), s.Close(background))) })
	return s
}

func TestClonesStartAlikeAndShareNothing(t *testing.T) {
	s := newState(t, small)
	counters := lua.Class[*atomic.Int64]{Shared: true, Methods: map[string]lua.Func{"add": lua.Wrap((*atomic.Int64).Add)}}
	var total atomic.Int64
	check(errors.Join(s.SetGlobal("p", &point{}), s.SetGlobal("total", must(counters.New(s, &total))), s.SetGlobal("add", add)))
	handler := must(s.Keep(eval(s, `(function()
		local calls, next = 0, coroutine.wrap(function() for i = 1, 9 do coroutine.yield(i) end end)
		next()
		return function()
			calls = add(calls, 1) p:move(1) total:add(1)
			io.write(calls, ' ', next(), ' ', (p + p).x, ' ', tostring(string.mine))
			string.mine = true
		end
	end)()`), "handler"))
	template := must(s.Template())
	must(s.Call(background, must(s.Resolve(handler))))
	check(s.Close(background))

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 25 {
				var out strings.Builder
				c := must(template.New(lua.CloneOptions{Stdout: &out}))
				if must(c.Call(background, must(c.Resolve(handler)))); out.String() != "1 2 2 nil" {
					t.Errorf("got %q", &out)
				}
				check(errors.Join(c.Release(handler), c.Heap().Verify(), c.Close(background)))
			}
		})
	}
	if group.Wait(); total.Load() != 201 {
		t.Errorf("the shared counter is %d", total.Load())
	}
}

func TestClonesHaveTheirOwnLimitsAndSeeds(t *testing.T) {
	s := newState(t, lua.Options{Heap: small.Heap, Compat: true, Host: "template", MaxSteps: 1e6})
	expect(t, s, "math.random() frozen = {}", "")
	check(eval(s, "frozen").Freeze())
	template := must(s.Template())
	a, b := clone(t, template, lua.CloneOptions{}), clone(t, template, lua.CloneOptions{Limit: tenure.MiB, Host: []int{1}, MaxSteps: 1e4})
	expect(t, a, "for i = 1, 1e5 do end return #('x'):rep(2 << 20), tostring(4 / 2), (pcall(rawset, frozen, 1, 1))", "2097152 2 false")
	expectError(t, second(b.RunString(lua.WithMaxSteps(background, 0), "b", "return ('x'):rep(2 << 20)")), lua.ErrOutOfMemory)
	expectError(t, fail(b, "for i = 1, 1e5 do end"), lua.ErrStepLimit)
	if a.Host() != "template" || len(b.Host().([]int)) != 1 || must(eval(a, "math.random(0)").Equal(eval(b, "math.random(0)"))) {
		t.Error("the clones have the wrong hosts, or one seed")
	}
	expectError(t, second(b.Resolve(must(a.Keep(lua.Int(1), "a's")))), lua.ErrReleased)
	expectError(t, second(template.New(lua.CloneOptions{Limit: tenure.GiB})), tenure.ErrAboveCeiling)
}

func TestAUserdataThatCannotBeClonedIsNamed(t *testing.T) {
	s := newState(t, lua.Options{Grants: lua.GrantFiles})
	hold := func(class *lua.Class[int]) {
		check(s.Scope(func() error { return s.SetGlobal("u", must(class.New(s, 1))) }))
	}
	hold(&lua.Class[int]{Name: "Connection"})
	_, err := s.Template()
	expectError(t, err, lua.ErrNotCloneable)
	expectMessage(t, err, "Connection")

	var trouble error
	hold(&lua.Class[int]{Name: "Flaky", Clone: func(n int) (int, error) { return n, trouble }})
	template := must(s.Template())
	trouble = io.EOF
	_, err = template.New(lua.CloneOptions{})
	expectError(t, err, io.EOF)
	expectMessage(t, err, "Flaky")

	expect(t, s, "u = io.tmpfile()", "")
	expectMessage(t, second(s.Template()), "open file")
}

func TestATemplateLeavesOutWhatAnEndedScopeHeld(t *testing.T) {
	private := lua.Class[int]{Name: "private"}
	open, ended := newState(t, small), newState(t, small)
	must(private.New(open, 1))
	expectError(t, second(open.Template()), lua.ErrNotCloneable)
	check(ended.Scope(func() error { return second(private.New(ended, 1)) }))
	must(ended.Template())
}

func TestClonesHaveTheLimitThatTheStateHadThen(t *testing.T) {
	s := newState(t, small)
	check(s.Heap().SetLimit(tenure.MiB))
	clone := must(must(s.Template()).New(lua.CloneOptions{}))
	defer func() { check(clone.Close(background)) }()
	expectMessage(t, fail(clone, `return ("x"):rep(2 << 20)`), "limit 1.0 MiB")
}
