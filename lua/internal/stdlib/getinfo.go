package stdlib

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// info fills the table that debug.getinfo returns. All its methods may collect.
type info struct {
	s               *vm.State
	function, table vm.Slot
	frame           vm.Frame
	isActive        bool // there is a frame
}

func debugGetinfo(s *vm.State) vm.Results {
	subject := optThread(s)
	options := "flnSrtu"
	if s.Get(subject+1) != vm.Nil {
		options = s.Excerpt(s.CheckString(subject + 1))
	}
	if strings.HasPrefix(options, ">") {
		s.ArgError(subject+1, "invalid option '>'")
	}
	in, function := info{s: s}, s.Get(subject)
	if !s.IsFunction(function) {
		if in.frame, in.isActive = s.Debug().FrameAt(threadBefore(s, subject), int(s.CheckInt(subject))); !in.isActive {
			s.Debug().ReleaseFrame(in.frame)
			return one(s, vm.Nil)
		}
		function = s.Debug().FunctionOf(in.frame)
	}
	if strings.Trim(options, "SlnrutLf") != "" {
		if s.Gopher {
			s.Debug().ReleaseFrame(in.frame)
			return one(s, vm.Nil)
		}
		s.ArgError(subject+1, "invalid option")
	}
	in.function, in.table = push(s, function), push(s, s.Tables().New(0, 16))
	for _, option := range "SlunrtLf" {
		if strings.ContainsRune(options, option) {
			in.add(option)
		}
	}
	s.Debug().ReleaseFrame(in.frame)
	return 1
}

func (in *info) set(name string, v vm.Value) { setField(in.s, in.table, name, v) }

func (in *info) add(option rune) {
	s := in.s
	switch option {
	case 'S':
		d := s.Debug().Describe(s.Get(in.function))
		in.set("source", s.Debug().SourceOf(s.Get(in.function)))
		in.set("short_src", s.Strings().New(d.ShortSource))
		in.set("linedefined", vm.SmallInt(d.Line))
		in.set("lastlinedefined", vm.SmallInt(d.LastLine))
		if s.Gopher && d.What == "C" {
			d.What = "G"
		}
		in.set("what", s.Strings().New(d.What))
	case 'l':
		line := -1
		if in.isActive {
			line = s.Debug().LineOf(in.frame)
		}
		in.set("currentline", vm.SmallInt(line))
	case 'u':
		d := s.Debug().Describe(s.Get(in.function))
		if hiddenUpvalue(s, in.function) > 0 {
			d.Upvalues--
		}
		in.set("nups", vm.SmallInt(d.Upvalues))
		in.set("nparams", vm.SmallInt(d.Params))
		in.set("isvararg", vm.Bool(d.IsVararg))
	case 'n':
		var kind, name string
		if in.isActive {
			kind, name = s.Debug().NameOf(in.frame)
		}
		if in.set("namewhat", s.Strings().New(kind)); kind != "" {
			in.set("name", s.Strings().New(name))
		}
	case 'r':
		var first, count int
		if in.isActive {
			first, count = s.Debug().Transfer(in.frame)
		}
		in.set("ftransfer", vm.SmallInt(first))
		in.set("ntransfer", vm.SmallInt(count))
	case 't':
		in.set("istailcall", vm.Bool(in.isActive && s.Debug().IsTailCall(in.frame)))
	case 'L':
		in.addLines()
	case 'f':
		in.set("func", s.Get(in.function))
	}
}

func (in *info) addLines() {
	s := in.s
	if !s.IsLuaFunction(s.Get(in.function)) {
		return
	}
	lines := push(s, s.Tables().New(0, 0))
	s.Debug().EachLine(in.function, func(line int) {
		s.Burn(elementCost)
		s.Tables().RawSetInt(s.Get(lines), int64(line), vm.True)
	})
	in.set("activelines", s.Pop())
}
