package lua

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// classEntry holds a class's metatable in one state.
type classEntry struct {
	class class
	meta  raw.Handle
}

// pushMetatable makes a class's metatable at its first use in a state. May collect.
func (s *State) pushMetatable(c class) {
	m := s.vm
	for _, entry := range s.classes {
		if entry.class == c {
			meta, _ := s.thread.LoadHandle(entry.meta) // it is never released
			m.Push(meta)
			return
		}
	}
	if err := checkClass(c); err != nil {
		m.Abort(err)
	}
	m.Push(m.Tables().New(0, 4))
	m.Push(m.Tables().New(0, len(c.methods())))
	meta, methods := m.Top()-1, m.Top()
	set := func(table vm.Slot, name string, v vm.Value) { m.Tables().RawSetField(m.Get(table), name, v) }
	set(meta, "__name", m.Strings().New(c.name()))
	set(meta, "__eq", m.NewFunction(samePointer, 0))
	for _, name := range slices.Sorted(maps.Keys(c.methods())) {
		if strings.HasPrefix(name, "__") {
			set(meta, name, m.NewFunction(methodOf(c, name), 0))
		} else {
			set(methods, name, m.NewFunction(methodOf(c, name), 0))
		}
	}
	if len(c.fields()) > 0 || c.methods()["__index"] != nil {
		m.Push(m.NewFunction(indexOf(c), 1))
	}
	set(meta, "__index", m.Pop())
	if len(c.fields()) > 0 {
		set(meta, "__newindex", m.NewFunction(newIndexOf(c), 0))
	}
	s.addClass(c, s.top())
}

func (s *State) addClass(c class, meta vm.Value) {
	s.classes = append(slices.Clip(s.classes), classEntry{c, s.thread.NewHandle(meta, "class "+c.name())})
}

func checkClass(c class) error {
	for name, f := range c.methods() {
		if f == nil {
			return fmt.Errorf("%w: the method %s of class %s is nil", ErrWrongType, name, c.name())
		}
	}
	for name, f := range c.fields() {
		if f.Get == nil {
			return fmt.Errorf("%w: the field %s of class %s has no Get", ErrWrongType, name, c.name())
		} else if c.methods()[name] != nil {
			return fmt.Errorf("%w: %s is both a field and a method of class %s", ErrWrongType, name, c.name())
		}
	}
	return nil
}

var binaryOperators = []string{
	"__add", "__sub", "__mul", "__div", "__mod", "__pow", "__idiv", "__band", "__bor", "__bxor", "__shl", "__shr",
	"__concat", "__eq", "__lt", "__le",
}

func methodOf(c class, name string) *vm.Native {
	f, isBinary := c.methods()[name], slices.Contains(binaryOperators, name)
	return hostNative(classMember{c, name}, func(m *vm.State) vm.Results {
		if !isBinary || !isInstance(m, 2, c) {
			checkReceiver(m, c)
		}
		return ownerOf(m).invoke(f)
	})
}

// checkReceiver keeps a script from passing a table for Wrap to decode into a Go value that the host
// never made.
func checkReceiver(m *vm.State, c class) {
	if !isInstance(m, 1, c) {
		m.ArgTypeError(1, c.name())
	}
}

func isInstance(m *vm.State, argument vm.Slot, c class) bool {
	u, ok := m.HostOf(m.Get(argument)).(*userdata)
	return ok && u.class == c
}

// samePointer is the __eq of a class that has none of its own.
var samePointer = vm.Builtin(vm.Native{Name: "host.equal", Title: vm.Title("__eq"), Call: func(m *vm.State) vm.Results {
	a, _ := m.HostOf(m.Get(1)).(*userdata)
	b, _ := m.HostOf(m.Get(2)).(*userdata)
	m.Push(vm.Bool(a != nil && b != nil && a.class == b.class && reflect.ValueOf(a.value).Kind() == reflect.Pointer && a.value == b.value))
	return 1
}})

// fieldNamed gives what byName has for the key of an __index or a __newindex, or nil.
func fieldNamed(m *vm.State, byName map[string]Func) Func {
	if !m.IsString(m.Get(2)) {
		return nil
	}
	m.BurnBytes(len(m.Bytes(m.Get(2))))
	return byName[m.Text(m.Get(2))]
}

// indexOf gives an __index that tries the methods, which are its upvalue, then the fields, and then the
// class's own.
func indexOf(c class) *vm.Native {
	getters, otherwise := map[string]Func{}, c.methods()["__index"]
	for name, f := range c.fields() {
		getters[name] = f.Get
	}
	native := hostNative(classMember{c, "__index"}, func(m *vm.State) vm.Results {
		checkReceiver(m, c)
		method := vm.Nil
		if m.SetTop(2); m.IsTable(m.Upvalue(1)) { // the debug library can change it
			method = m.Tables().RawGet(m.Upvalue(1), m.Get(2))
		}
		if method == vm.Nil {
			if get := fieldNamed(m, getters); get != nil {
				m.SetTop(1)
				return ownerOf(m).invoke(get)
			} else if otherwise != nil {
				return ownerOf(m).invoke(otherwise)
			}
		}
		m.Push(method)
		return 1
	})
	native.Upvalues = 1
	return native
}

// newIndexOf gives a __newindex that tries the fields, and then the class's own.
func newIndexOf(c class) *vm.Native {
	setters, otherwise := map[string]Func{}, c.methods()["__newindex"]
	for name, f := range c.fields() {
		setters[name] = setter(fmt.Sprintf("field '%s' of %s", name, c.name()), f.Set)
	}
	if otherwise == nil {
		otherwise = func(call Call) error { return fmt.Errorf("%s has no field '%.60v'", c.name(), call.Arg(2)) }
	}
	return hostNative(classMember{c, "__newindex"}, func(m *vm.State) vm.Results {
		checkReceiver(m, c)
		m.SetTop(3)
		if set := fieldNamed(m, setters); set != nil {
			m.Remove(2)
			return ownerOf(m).invoke(set)
		}
		return ownerOf(m).invoke(otherwise)
	})
}

// setter names the field in place of an argument, since the script wrote an assignment.
func setter(field string, set Func) Func {
	return func(c Call) (err error) {
		if set == nil {
			return fmt.Errorf("%s is read-only", field)
		}
		defer func() {
			if panicked := recover(); panicked != nil {
				err = errorForPanic(panicked)
				if _, isCheck := panicked.(raised); isCheck {
					err = asArgumentError(err, 2)
				}
			}
			if bad, ok := errors.AsType[*argumentError](err); ok {
				err = fmt.Errorf("bad value for %s: %w", field, problem{bad.err})
			}
		}()
		return set(c)
	}
}
