package vm

// A host may keep an object's metatable, or a function's environment, in a Go field that it assigns without
// telling the machine. It then veils the object: the heap has a stand-in, which stops every core, and the
// machine asks the host's Keeper when it needs the real thing.
//
// The veil is a metatable with every event, and no function for any. A veiled environment is a userdata
// with that metatable, in the place of the function's _ENV.
//
// Rule unveil-before-use: whatever acts on a metamethod calls unveil first, which may collect. Without that,
// Metatable misses one that has never been in the heap.

// Keeper knows the fields.
type Keeper interface {
	// MetatableOf gives that of a veiled object, if it is in the heap. It must not collect.
	MetatableOf(obj Value) Value
	// Unveil gives a veiled object its metatable. May collect.
	Unveil(obj Value)
	// NoteMetatable follows a script's change to one. It must not collect.
	NoteMetatable(obj, meta Value)
	// EnvironmentOf gives that of any value, or nil if the host does not keep it. May collect.
	EnvironmentOf(v Value) Value
	// NoteEnvironment follows a script's change to one. It must not collect.
	NoteEnvironment(v, environment Value)
	// Describe gives the text of a table, a function, a coroutine or a userdata. It must not collect.
	Describe(obj Value) string
}

// The user values of a veiled environment.
const (
	veiledFunction = userdataValues + iota*word // nil once it is unveiled
	veiledUpvalue
	veiledEnvironment // the last that was known
)

// MakeVeil comes before a state has a Keeper. May collect.
func (s Proxies) MakeVeil() {
	s.specials[specialVeil] = s.Tables().New(0, int(eventCount))
	for event := range eventCount {
		if event != EventMode && event != EventClose { // a core takes any value for that one
			s.Tables().RawSetField(s.specials[specialVeil], event.String(), True)
		}
	}
}

// Veil hides the metatable of a table or a userdata.
func (s Proxies) Veil(obj Value) { s.store(addr(obj)+tableMeta, s.specials[specialVeil]) }

// PutMetatable takes the veil's place, with none of the other effects of SetMetatable.
func (s Proxies) PutMetatable(obj, meta Value) { s.store(addr(obj)+tableMeta, meta) }

// ApplyMetatable is SetMetatable that tells no Keeper, and arranges no finalizer. May collect.
func (s Proxies) ApplyMetatable(obj, meta Value) { s.applyMetatable(&obj, &meta) }

// VeilEnvironment hides a Lua function's upvalue n, or else brings up to date what is behind that veil. Only
// the first may collect.
func (s Proxies) VeilEnvironment(function Value, n int64, environment Value) {
	veil := s.Debug().UpvalueOf(function, n)
	if s.isVeiledEnvironment(veil) && s.get(veil, veiledFunction) == function {
		s.store(addr(veil)+veiledEnvironment, environment)
		return
	}
	veil = s.allocate(newUserdata.WithLength(3), &function, &environment)
	s.storeInNew(veil, userdataMeta, s.specials[specialVeil])
	s.storeInNew(veil, veiledFunction, function)
	s.storeInNew(veil, veiledUpvalue, SmallInt(int(n)))
	s.storeInNew(veil, veiledEnvironment, environment)
	s.Debug().DetachUpvalue(function, n, veil)
}

// KnownEnvironment gives a Lua function's upvalue n, as it was when that was veiled.
func (s Proxies) KnownEnvironment(function Value, n int64) Value {
	v := s.Debug().UpvalueOf(function, n)
	if s.isVeiledEnvironment(v) {
		return s.get(v, veiledEnvironment)
	}
	return v
}

func (s Proxies) isVeiled(v Value) bool {
	if s.Keeper == nil {
		return false
	}
	tag := s.tagOf(v)
	return (tag == tagTable || tag == tagUserdata) && s.get(v, tableMeta) == s.specials[specialVeil]
}

func (s Proxies) isVeiledEnvironment(v Value) bool {
	return s.isVeiled(v) && s.tagOf(v) == tagUserdata && *s.scalar(v, nativeHost) == 0
}

// Unveil is unveil for the value in a slot. May collect.
func (s Proxies) Unveil(i Slot) {
	if v := s.Get(i); s.isVeiled(v) {
		s.unveil(&v)
		s.Set(i, v)
	}
}

// unveil readies a value for a look at its metatable, and updates those that keep points to. May collect.
func (s Proxies) unveil(v *Value, keep ...*Value) {
	if s.Keeper != nil {
		s.askKeeper(v, keep)
	}
}

// unveilBoth is unveil for two operands. May collect.
func (s Proxies) unveilBoth(a, b *Value) {
	if s.Keeper != nil {
		s.askKeeper(a, []*Value{b})
		s.askKeeper(b, []*Value{a})
	}
}

func (s Proxies) askKeeper(v *Value, keep []*Value) {
	if !s.isVeiled(*v) {
		return
	}
	first := s.pushRoots(keep)
	if s.isVeiledEnvironment(*v) {
		*v = s.unveilEnvironment(*v)
	}
	if root := s.t.PushRoot(*v); s.isVeiled(*v) {
		s.Keeper.Unveil(*v)
		*v = s.t.Root(root)
	}
	s.popRoots(first, keep)
}

// unveilEnvironment also serves the closures that the function has made meanwhile, which share its cell.
// May collect.
func (s Proxies) unveilEnvironment(veil Value) Value {
	if function := s.get(veil, veiledFunction); function != Nil {
		s.t.PushRoot(veil)
		environment := s.Keeper.EnvironmentOf(function)
		if veil = s.t.PopRoot(); environment != Nil {
			s.store(addr(veil)+veiledEnvironment, environment)
		}
		s.Debug().SetUpvalueOf(s.get(veil, veiledFunction), s.get(veil, veiledUpvalue).Int(), s.get(veil, veiledEnvironment))
		s.store(addr(veil)+veiledFunction, Nil)
	}
	return s.get(veil, veiledEnvironment)
}

// EnvironmentIn gives upvalue n of the Lua function in a slot, which is its _ENV. May collect.
func (s Debug) EnvironmentIn(function Slot, n int64) Value {
	v := s.UpvalueOf(s.Get(function), n)
	if s.Proxies().isVeiledEnvironment(v) {
		return s.Proxies().unveilEnvironment(v)
	}
	return v
}
