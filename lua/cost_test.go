package lua_test

import (
	"context"
	"testing"

	"github.com/tenure/tenure/lua"
)

func BenchmarkCallFromGo(b *testing.B) {
	s := newState(b, small)
	f := eval(s, "function(a, b) return a + b end")
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	b.ReportAllocs()
	for b.Loop() {
		must(s.CallOne(ctx, f, lua.Int(1), lua.Int(2)))
	}
}

func BenchmarkCallToGo(b *testing.B) {
	s := newState(b, small)
	f := eval(s, "function(add, n) for i = 1, n do add(i, 1) end end")
	b.ReportAllocs()
	must(s.Call(background, f, must(s.NewFunction(add)), lua.Int(int64(b.N))))
}

func BenchmarkClone(b *testing.B) {
	template := must(newState(b, small).Template())
	b.ReportAllocs()
	for b.Loop() {
		check(must(template.New(lua.CloneOptions{})).Close(background))
	}
}
