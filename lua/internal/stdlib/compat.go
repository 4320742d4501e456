package stdlib

import (
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
)

// compatAdditions holds what Lua 5.1 has in each library: other names for what is there, and functions.
var compatAdditions = []struct {
	library   string
	aliases   [][2]string
	functions []function
}{
	{"_G", [][2]string{{"loadstring", "load"}}, []function{
		plain("getfenv", compatGetfenv), plain("setfenv", compatSetfenv), plain("module", compatModule),
		plain("newproxy", compatNewproxy), intrinsic("unpack", tableUnpack, vm.IntrinsicUnpack),
	}},
	{"package", [][2]string{{"loaders", "searchers"}}, []function{plain("seeall", compatSeeall)}},
	{"os", nil, []function{granted(GrantEnvironment, "setenv", compatSetenv)}},
	{"string", [][2]string{{"gfind", "gmatch"}}, nil},
	{"table", nil, []function{plain("getn", compatGetn), plain("maxn", compatMaxn)}},
	{"debug", nil, []function{granted(GrantDebug, "getfenv", debugGetfenv), granted(GrantDebug, "setfenv", debugSetfenv)}},
	{"math", nil, []function{plain("mod", ofFloats(number.FloatMod))}},
}

// May collect.
func openCompat(s *vm.State) {
	s.Compat = true
	globals := push(s, s.Globals())
	setField(s, globals, "_VERSION", s.Strings().New("Lua 5.1"))
	setField(s, globals, "_GOPHER_LUA_VERSION", s.Strings().New("GopherLua 0.1"))
	for _, additions := range compatAdditions {
		library := push(s, s.Tables().RawGetField(s.Globals(), additions.library))
		for _, alias := range additions.aliases {
			setField(s, library, alias[0], s.Tables().RawGetField(s.Get(library), alias[1]))
		}
		addFunctions(s, library, additions.functions)
		s.Pop()
	}
}

func compatGetn(s *vm.State) vm.Results {
	return one(s, s.Int(s.Tables().RawLen(s.Check(1, vm.TypeTable))))
}

func compatMaxn(s *vm.State) vm.Results {
	t, greatest := s.Check(1, vm.TypeTable), vm.SmallInt(0)
	for key, _, i := s.Tables().Traverse(t, 0); key != vm.Nil; key, _, i = s.Tables().Traverse(t, i) {
		if s.Burn(1); s.Type(key) == vm.TypeNumber && s.Less(greatest, key) { // no metamethod, so nothing moves
			greatest = key
		}
	}
	return one(s, greatest)
}

// proxy is the Go value of what newproxy makes.
type proxy struct{}

func compatNewproxy(s *vm.State) vm.Results {
	s.SetTop(1)
	meta := push(s, vm.Nil)
	if v := s.Get(1); v == vm.True {
		s.Set(meta, s.Tables().New(0, 0))
	} else if _, isProxy := s.HostOf(v).(proxy); isProxy {
		s.Set(meta, s.Metatable(v))
	} else if vm.Truthy(v) {
		s.ArgError(1, "boolean or proxy expected")
	}
	u := push(s, s.NewUserdata(proxy{}, 0, 0))
	s.SetMetatable(s.Get(u), s.Get(meta))
	return 1
}
