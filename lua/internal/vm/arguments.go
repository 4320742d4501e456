package vm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ArgError raises an error about argument i of the running native function. It inlines, as Throw does.
func (s *State) ArgError(i Slot, problem string) {
	s.aimArgError(i, problem)
	panic(thrown{})
}

func (s *State) aimArgError(i Slot, problem string) { s.handleAndAim(s.argMessage(i, problem)) }

// May collect.
func (s *State) argMessage(i Slot, problem string) Value {
	f, ok := s.Debug().FrameAt(Nil, 0)
	if !ok {
		return s.messages().callersMessage("bad argument #", strconv.Itoa(int(i)), " (", problem, ")")
	}
	if s.Gopher {
		s.messages().gopherError("bad argument #%d to %s (%s)", i, s.Debug().CalleeName(f), strings.Clone(problem))
	}
	kind, name := s.Debug().NameOf(f)
	if kind == "method" {
		if i--; i == 0 {
			return s.messages().callersMessage("calling '", name, "' on bad self (", problem, ")")
		}
	}
	if kind == "" {
		name = cmp.Or(s.Debug().globalName(s.Debug().FunctionOf(f)), "?")
	}
	return s.messages().callersMessage("bad argument #", strconv.Itoa(int(i)), " to '", name, "' (", problem, ")")
}

// ArgTypeError raises the error that argument i is not what was expected.
func (s *State) ArgTypeError(i Slot, expected string) {
	s.aimArgTypeError(i, expected)
	panic(thrown{})
}

func (s *State) aimArgTypeError(i Slot, expected string) {
	got := s.TypeName(s.Get(i))
	if s.Gopher {
		got = s.Type(s.Get(i)).String()
	} else if i > s.Top() {
		got = "no value"
	} else if s.Type(s.Get(i)) == TypeLightUserdata {
		got = "light userdata"
	}
	s.aimArgError(i, expected+" expected, got "+got)
}

// CheckAny gives argument i, which may be nil but must be there.
func (s *State) CheckAny(i Slot) Value {
	if i > s.Top() {
		s.ArgError(i, "value expected")
	}
	return s.Get(i)
}

// Check gives argument i, which must be of type t.
func (s *State) Check(i Slot, t Type) Value {
	v := s.Get(i)
	if s.Type(v) != t {
		s.ArgTypeError(i, t.String())
	}
	return v
}

// CheckInt gives argument i as an integer.
func (s *State) CheckInt(i Slot) int64 {
	if v := s.Get(i); v.IsInt() {
		return v.Int()
	}
	return s.convertToInt(i)
}

func (s *State) convertToInt(i Slot) int64 {
	n, isNumber := s.ToNumber(s.Get(i))
	if !isNumber {
		s.ArgTypeError(i, "number")
	}
	whole, ok := n.ToInteger()
	if !ok && s.Compat {
		return int64(n.Float)
	} else if !ok {
		s.ArgError(i, "number has no integer representation")
	}
	return whole
}

// OptInt is CheckInt for an argument that may be nil or absent.
func (s *State) OptInt(i Slot, otherwise int64) int64 {
	if s.Get(i) == Nil {
		return otherwise
	}
	return s.CheckInt(i)
}

// CheckFloat gives argument i as a float.
func (s *State) CheckFloat(i Slot) float64 {
	if v := s.Get(i); v.IsFloat() {
		return v.Float()
	} else if v.IsInt() {
		return float64(v.Int())
	}
	f, ok := s.ToFloat(s.Get(i))
	if !ok {
		s.ArgTypeError(i, "number")
	}
	return f
}

// CheckString gives argument i as a string. A number becomes one, in its slot. May collect.
func (s *State) CheckString(i Slot) Value {
	v := s.Get(i)
	if s.IsString(v) {
		return v
	}
	if s.Type(v) != TypeNumber {
		s.ArgTypeError(i, "string")
	}
	v = s.Strings().FromNumber(v)
	s.Set(i, v)
	return v
}

// CheckOption gives the index of argument i among options. If otherwise is not empty, it stands for
// an absent argument. May collect.
func (s *State) CheckOption(i Slot, otherwise string, options ...string) int {
	option := otherwise
	if s.Get(i) != Nil || otherwise == "" {
		option = s.Text(s.CheckString(i))
	}
	n := slices.Index(options, option)
	if n < 0 {
		s.ArgError(i, fmt.Sprintf("invalid option '%s'", excerpt(option)))
	}
	return n
}

// ToString gives the string that tostring does. May collect.
func (s *State) ToString(v Value) Value {
	s.Proxies().unveil(&v)
	if handler := s.Metamethod(v, EventToString); handler != Nil {
		if v = s.CallWith(handler, v); !s.IsText(v) {
			s.Errorf("'__tostring' must return a string")
		}
	}
	switch s.Type(v) {
	case TypeString:
		return v
	case TypeNumber:
		return s.Strings().FromNumber(v)
	case TypeNil:
		return s.TypeString(v)
	case TypeBoolean:
		return s.Strings().New([...]string{"false", "true"}[b2i(v == True)])
	}
	if s.Keeper != nil && s.Type(v) != TypeLightUserdata {
		return s.Strings().New(s.Keeper.Describe(v))
	}
	name := s.TypeName(v)
	return s.Strings().New(fmt.Sprintf("%s: 0x%08x", name, s.Identity(v)))
}
