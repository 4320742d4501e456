package vm

import (
	"errors"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Proxies is what a host needs of the machine to stand Go pointers for its objects, as gopher-lua's API does.
type Proxies struct{ *State }

// Proxies gives those methods.
func (s *State) Proxies() Proxies { return Proxies{s} }

// proxyHooks is how such a host changes the machine.
type proxyHooks struct {
	// LetGo, if set, is asked after a refusal to release the handles that it no longer needs. If it reports
	// true, the request is made again. It must not collect.
	LetGo func(*stats.Refusal) bool
	// MaxDepth, if positive, bounds the calls under way in a coroutine. A core that switches coroutines
	// applies it only when their frames next need room.
	MaxDepth int
	// Keeper, if set, needs MakeVeil.
	Keeper Keeper

	names         *nameCache
	uncachedNames int
}

func (s *State) hasLetGo(err error) bool {
	refusal, ok := errors.AsType[*stats.Refusal](err)
	return ok && s.LetGo != nil && s.LetGo(refusal)
}

// depthLimit gives the offset of the last frame that may call. A message handler may go past it.
func (s *State) depthLimit() (addr, bool) {
	return addr(s.MaxDepth+1) * frameSize, s.MaxDepth > 0 && s.handlerDepth == 0
}

// AbandonTry ends the innermost TryAsHost as an Abort would, once a runtime.Goexit has passed through it.
func (s Proxies) AbandonTry(reason error) {
	n := s.hostTry()
	s.aborted = reason
	s.recoverTo(n)
	s.goDepth, s.tries = s.tries[n].goDepth-1, s.tries[:n]
}

// Level gives the number of resumes under way.
func (s Proxies) Level() int { return s.level }

// NewFunction makes a function of a Builtin, with a Go value that HostOf gives. May collect.
func (s Proxies) NewFunction(native *Native, host any, charge stats.Bytes) Value {
	function := s.State.NewFunction(native, 0)
	s.attach(&function, host, charge)
	return function
}

// NewBuiltin makes a function of the Builtin that BuiltinOf has numbered. May collect.
func (s Proxies) NewBuiltin(n int) Value { return s.State.NewFunction(builtins[n], 0) }

// Discount takes n of the host's calls that are under way out of the nesting, or puts them back if n is
// negative. The host must bound them itself.
func (s Proxies) Discount(n int) { s.outerCalls -= 2 * n } // a try, and a run

// HostOf gives the Go value of a userdata or of a native function, or nil.
func (s Proxies) HostOf(v Value) any {
	if tag := s.tagOf(v); tag != tagUserdata && tag != tagNative {
		return nil
	}
	return s.t.Host(v.Ref())
}

// RunningHost gives the Go value of the running native function.
func (s Proxies) RunningHost() any { return s.t.Host(s.RunningFunction().Ref()) }

// RunningFunction gives the running native function.
func (s Proxies) RunningFunction() Value { return s.load(s.base - word) }

// CopyFunction makes another function of a Builtin, with the same upvalues. May collect.
func (s Proxies) CopyFunction(function Value) Value {
	n := s.length(function)
	twin := s.allocate(newNative.WithLength(n), &function)
	*s.scalar(twin, nativeIndex) = *s.scalar(function, nativeIndex)
	copy(s.values(addr(twin)+nativeUpvalues, n), s.values(addr(function)+nativeUpvalues, n))
	return twin
}

// Redefine makes a native function run another Builtin, wherever it is held.
func (s Proxies) Redefine(function Value, native *Native) {
	*s.u32(addr(function) + nativeIndex), *s.u8(addr(function) + nativeKind) = native.index, uint8(native.Intrinsic)
}

// SetBody gives a coroutine that was made with no function its function, and leaves any other alone.
func (s Proxies) SetBody(co, function Value) {
	if c := s.t.Context(co.Ref()); s.Coroutines().StatusOf(co) == Suspended && slots(c.CallTop()) == frameSize && s.t.Values(c)[1] == Nil {
		s.t.Values(c)[1] = function
		s.t.Remember(co.Ref())
	}
}

// NextAfterErased is Next for a string that the collector has taken from a table. It gives nils for one that the
// table never had.
func (s Proxies) NextAfterErased(t Value, text string) (key, v Value) {
	if hash := s.Tables().hashPart(t); hash != Nil {
		if n := s.Tables().findErasedText(hash, text); n >= 0 {
			key, v, _ = s.Tables().Traverse(t, Cursor(len(s.Tables().list(t))+n+1))
		}
	}
	return key, v
}

// HasPlaceFor reports whether Next can go on from a key.
func (s Proxies) HasPlaceFor(t, key Value) bool {
	hash := s.Tables().hashPart(t)
	return s.Tables().find(t, key) != 0 || key != Nil && hash != Nil && s.Tables().findErased(hash, key) >= 0
}

// EachTable visits the live tables whose identities are wanted. visit must not collect. May collect.
func (s Proxies) EachTable(isWanted func(raw.Identity) bool, visit func(Value)) {
	first := s.t.NextRoot()
	s.collecting(s.t.CollectAll)
	s.collecting(func() error {
		return s.t.EachObject(newTable, func(obj ref) {
			if isWanted(raw.Identity(*s.scalar(obj.Value(), tableIdentity))) {
				s.t.PushRoot(obj.Value())
			}
		})
	})
	for s.t.NextRoot() > first {
		visit(s.t.PopRoot())
	}
}

// Replace changes the value of a key that has one, or reports that it has none. It never collects.
func (s Proxies) Replace(t, key, v Value) bool {
	at := s.Tables().find(t, key)
	if s.load(at) == Nil {
		return false
	} else if key == s.specials[specialEvents+int(EventMode)] {
		s.Tables().changeMode(t, at, v)
	}
	s.store(at, v)
	return true
}

// FillItem is RawSetInt for a key that the list has a slot for, and reports false for any other. It never collects.
func (s Proxies) FillItem(t Value, key int, v Value) bool {
	at := s.Tables().listSlot(t, int64(key))
	if at != 0 {
		s.Tables().lowerFront(s.get(t, tableArray), uint64(key-1))
		s.Tables().coverList(t, key)
		s.store(at, v)
	}
	return at != 0
}

// HashOf gives the hash of a string, if it is a short one.
func (s Proxies) HashOf(str Value) (uint64, bool) {
	return *s.scalar(str, stringHash), s.tagOf(str) == tagShortString
}

// HasIdentity reports whether a table, a function or a userdata has been given one.
func (s Proxies) HasIdentity(v Value) bool {
	switch s.tagOf(v) {
	case tagNative:
		return *s.scalar(v, nativeUpvalues-word) != 0
	case tagUserdata:
		return *s.scalar(v, userdataMeta-word) != 0
	}
	return s.tagOf(v) == tagThread || *s.scalar(v, tableIdentity) != 0
}

// BuiltinOf gives the number of the Builtin that a function runs, if it has neither upvalues nor a Go value.
func (s Proxies) BuiltinOf(v Value) (int, bool) {
	if s.tagOf(v) != tagNative || s.length(v) != 0 || *s.scalar(v, nativeHost) != 0 {
		return 0, false
	}
	return int(*s.u32(addr(v) + nativeIndex)), true
}

// CodeOf gives what the closures of one Lua function share. It is good until the next collection.
func (s Proxies) CodeOf(function Value) Value { return s.codeOf(function) }

// EnvironmentUpvalue gives the number of a Lua function's _ENV, or 0. Unlike UpvalueName, it never collects.
func (s Proxies) EnvironmentUpvalue(function Value) int64 {
	code := s.codeOf(function)
	if *s.u32(addr(code) + codeLines) == 0 {
		return 1 // of a main function
	}
	if f, err := bytecode.DecodeRecord(s.t.Bytes(s.get(code, codeRecord).Ref()), nil); err == nil {
		for i, upvalue := range f.Upvalues {
			if upvalue.Name == "_ENV" {
				return int64(i + 1)
			}
		}
	}
	return 0
}

// CollectNursery finds which of the newest objects are dead. May collect.
func (s Proxies) CollectNursery() {
	s.collecting(func() error { return s.t.Collect(stats.OpNursery) })
}
