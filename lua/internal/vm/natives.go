package vm

import "github.com/tenure/tenure/stats"

// Native is a function written in Go. It finds its arguments in the slots of its frame, and pushes
// its results.
type Native struct {
	Call func(*State) Results
	// Resume goes on after CallThen, Resume or Yield.
	Resume func(*State) Results
	// Title, if it is nil, is the Go name of Call.
	Title Titled
	// Intrinsic promises that Call does what the standard function of that name does, so that a
	// core may do its simple cases itself. Call must burn in those what the core does.
	Intrinsic Intrinsic
	// PassesErrorsOn says that the error of the coroutine that Call resumes is raised again.
	PassesErrorsOn bool
	// Restarts says that Call can give up a wait for input so that its task may halt, and that Resume starts afresh.
	Restarts bool

	// The rest is for saved states. Waits lists the ways in which Resume may be due.
	Waits []Wait
	// Name is set for a Builtin whose functions are made as scripts run, and never changes. Each has so many Upvalues.
	Name     string
	Upvalues int
	// Origin is for the package that embeds the machine.
	Origin any

	index uint32
}

// Intrinsic names a standard function that the cores know.
type Intrinsic uint8

// nativeCost is the fuel that a call of a native function burns. An intrinsic's burns none, as on a core.
const nativeCost = 4 * word

// builtins holds the natives that all states share. It is complete once packages are initialised.
var builtins = []*Native{nil}

var namedBuiltins = map[string]*Native{}

// Builtin registers a native for all states, so that its function values need nothing on the Go
// side. It may be called only while packages are being initialised.
func Builtin(n Native) *Native {
	n.index = uint32(len(builtins))
	if builtins = append(builtins, &n); n.Name != "" {
		namedBuiltins[n.Name] = &n
	}
	return &n
}

// BuiltinNamed gives the Builtin that has a Name, or nil.
func BuiltinNamed(name string) *Native { return namedBuiltins[name] }

func (s *State) nativeOf(function Value) *Native {
	if index := *s.u32(addr(function) + nativeIndex); index != 0 {
		return builtins[index]
	}
	if function != s.lastHosted {
		s.findHosted(function)
	}
	return s.lastNative
}

// payFor comes before the call of a native function.
func (s *State) payFor(function Value) {
	if Intrinsic(*s.u8(addr(function) + nativeKind)) == NotIntrinsic {
		s.fuel -= nativeCost
	}
}

//go:noinline
func (s *State) findHosted(function Value) {
	s.lastHosted, s.lastNative = function, s.t.Host(function.Ref()).(*Native)
}

func (s *State) intrinsicOf(v Value) Intrinsic {
	if s.tagOf(v) != tagNative {
		return NotIntrinsic
	}
	return Intrinsic(*s.u8(addr(v) + nativeKind))
}

// NewFunction makes a function value, whose upvalues are the top n values, which it pops. A native
// that is not a Builtin becomes a host object. May collect.
func (s *State) NewFunction(native *Native, n int) Value {
	function := s.allocate(newNative.WithLength(n))
	s.top -= slots(n)
	copy(s.values(addr(function)+nativeUpvalues, n), s.values(s.top, n))
	*s.u32(addr(function) + nativeIndex), *s.u8(addr(function) + nativeKind) = native.index, uint8(native.Intrinsic)
	if native.index == 0 {
		s.attach(&function, native, 0)
	}
	return function
}

func (s *State) attach(obj *Value, host any, charge stats.Bytes) {
	s.collecting(func() error {
		_, err := s.t.AttachHost(obj.Ref(), host, charge)
		return err
	}, obj)
}

// Upvalue reads upvalue i, from 1, of the running native function. debug.setupvalue can change it
// to any value.
func (s *State) Upvalue(i int) Value { return s.load(s.nativeUpvalue(i)) }

// SetUpvalue writes upvalue i of the running native function.
func (s *State) SetUpvalue(i int, v Value) { s.store(s.nativeUpvalue(i), v) }

func (s *State) nativeUpvalue(i int) addr {
	return addr(s.load(s.base-word)) + nativeUpvalues + slots(i-1)
}

// Running gives the native of the running function.
func (s *State) Running() *Native { return s.nativeOf(s.load(s.base - word)) }

// NewUserdata makes a userdata for a Go value, with n user values. The charge counts against the
// limit until it dies. May collect.
func (s *State) NewUserdata(host any, charge stats.Bytes, n int) Value {
	u := s.allocate(newUserdata.WithLength(n))
	s.attach(&u, host, charge)
	return u
}

// HostOf gives the Go value of a userdata, or nil for any other value.
func (s *State) HostOf(v Value) any {
	if s.tagOf(v) != tagUserdata {
		return nil
	}
	return s.t.Host(v.Ref())
}

// UserValue reads user value i, from 1, of a userdata, if it has one.
func (s *State) UserValue(u Value, i int64) (Value, bool) {
	if i < 1 || i > int64(s.length(u)) {
		return Nil, false
	}
	return s.get(u, userdataValues+addr(i-1)*word), true
}

// SetUserValue writes user value i of a userdata, if it has one.
func (s *State) SetUserValue(u Value, i int64, v Value) bool {
	_, ok := s.UserValue(u, i)
	if ok {
		s.store(addr(u)+userdataValues+addr(i-1)*word, v)
	}
	return ok
}
