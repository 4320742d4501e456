package lua

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Class describes the userdata that stand for Go values of one type. Any number of states can share
// it. It must not change after its first use.
type Class[T any] struct {
	// Name is what messages call the type.
	Name string
	// Methods are called as u:name(...). Those whose names start with "__" are metamethods, and an
	// __index among them is asked for what is not a method. None runs unless its first argument is
	// a userdata of this class; for a binary operator, its first or its second.
	Methods map[string]Func
	// Size, if set, gives the Go memory of a value. It counts against the limit until the userdata
	// is collected.
	Size func(T) stats.Bytes

	// A template can hold a userdata only if one of these is set. Shared gives every clone the same
	// Go value, which must then be safe for concurrent use.
	Shared bool
	// Clone gives a clone its own Go value. Many goroutines may call it at once.
	Clone func(T) (T, error)
}

// class is a *Class of any type.
type class interface {
	name() string
	methods() map[string]Func
	canClone() bool
	clone(*userdata) (*userdata, error)
}

// userdata is the host value of one that a Class made. It never changes.
type userdata struct {
	value any
	class class
}

// classEntry holds a class's metatable in one state.
type classEntry struct {
	class class
	meta  raw.Handle
}

func (c *Class[T]) methods() map[string]Func { return c.Methods }
func (c *Class[T]) canClone() bool           { return c.Shared || c.Clone != nil }

func (c *Class[T]) name() string {
	if c.Name == "" {
		return reflect.TypeFor[T]().String()
	}
	return c.Name
}

func (c *Class[T]) clone(u *userdata) (*userdata, error) {
	if c.Clone == nil {
		return u, nil
	}
	value, _ := u.value.(T) // it may be a nil interface
	if err := safely(func() (err error) { value, err = c.Clone(value); return err }); err != nil {
		return nil, fmt.Errorf("%w of class %s: %w", ErrNotCloneable, c.name(), err)
	}
	return &userdata{value, c}, nil
}

// New makes a userdata for a Go value, which it holds until it is collected.
func (c *Class[T]) New(s *State, value T) (v Value, err error) {
	var size stats.Bytes
	if c.Size != nil {
		size = c.Size(value)
	}
	err = s.do(func() {
		s.pushMetatable(c)
		s.vm.Push(s.vm.NewUserdata(&userdata{value, c}, min(size, 1<<58), 0))
		s.vm.SetMetatable(s.top(), s.vm.Get(s.vm.Top()-1))
		v = s.wrap(s.vm.Pop())
		s.vm.Pop()
	})
	return v, err
}

// May collect.
func (s *State) pushMetatable(c class) {
	m := s.vm
	for _, entry := range s.classes {
		if entry.class == c {
			meta, _ := s.thread.LoadHandle(entry.meta) // it is never released
			m.Push(meta)
			return
		}
	}
	m.Push(m.NewTable(0, 4))
	m.Push(m.NewTable(0, len(c.methods())))
	meta, methods := m.Top()-1, m.Top()
	set := func(table vm.Slot, name string, v vm.Value) { m.RawSetField(m.Get(table), name, v) }
	set(meta, "__name", m.String(c.name()))
	set(meta, "__index", m.Get(methods))
	for _, name := range slices.Sorted(maps.Keys(c.methods())) {
		switch function := s.newMethod(c, name); {
		case name == "__index":
			m.Push(m.Get(methods))
			m.Push(function)
			set(meta, name, m.NewFunction(methodOrIndex, 2))
		case strings.HasPrefix(name, "__"):
			set(meta, name, function)
		default:
			set(methods, name, function)
		}
	}
	m.Pop()
	s.classes = append(slices.Clip(s.classes), classEntry{c, s.thread.NewHandle(s.top(), "class "+c.name())})
}

var binaryOperators = []string{
	"__add", "__sub", "__mul", "__div", "__mod", "__pow", "__idiv", "__band", "__bor", "__bxor", "__shl", "__shr",
	"__concat", "__eq", "__lt", "__le",
}

// newMethod checks the receiver, or a script could pass a table for Wrap to decode into a Go value
// that the host never made. May collect.
func (s *State) newMethod(c class, name string) vm.Value {
	f, isBinary := c.methods()[name], slices.Contains(binaryOperators, name)
	if f == nil {
		s.vm.Abort(fmt.Errorf("%w: the method %s of class %s is nil", ErrWrongType, name, c.name()))
	}
	call := func(m *vm.State) vm.Results {
		if !isInstance(m, 1, c) && (!isBinary || !isInstance(m, 2, c)) {
			m.ArgTypeError(1, c.name())
		}
		return ownerOf(m).invoke(f)
	}
	return s.vm.NewFunction(&vm.Native{Call: call, Resume: afterYield}, 0)
}

func isInstance(m *vm.State, argument vm.Slot, c class) bool {
	u, ok := m.HostOf(m.Get(argument)).(*userdata)
	return ok && u.class == c
}

// methodOrIndex is the __index of a class that has its own. Its upvalues are the methods and that.
var methodOrIndex = vm.Builtin(vm.Native{
	Call: func(m *vm.State) vm.Results {
		if m.SetTop(2); m.IsTable(m.Upvalue(1)) {
			if method := m.RawGet(m.Upvalue(1), m.Get(2)); method != vm.Nil {
				m.Push(method)
				return 1
			}
		}
		m.Insert(1, m.Upvalue(2))
		return m.CallThen(2, 1)
	},
	Resume: func(*vm.State) vm.Results { return 1 },
})

// Userdata gives the Go value of a userdata, if it is a T. It does not look at the class, so give
// classes that must not be confused a type each.
func Userdata[T any](v Value) (value T, err error) {
	ok := false
	if v.Type() == TypeUserdata && v.state != nil {
		err = v.use(TypeUserdata, func(s *State, object vm.Value) {
			if u, isOurs := s.vm.HostOf(object).(*userdata); isOurs {
				value, ok = u.value.(T)
			}
		})
	}
	if !ok && err == nil {
		err = wrongType(reflect.TypeFor[T]().String(), v.Type())
	}
	return value, err
}

// CheckUserdata gives the Go value of argument i, which must be a userdata for a T. It is like the
// Check methods of Call.
func CheckUserdata[T any](c Call, i int) T {
	value, err := Userdata[T](c.Arg(i))
	if err != nil {
		c.convert(i, func(m *vm.State, at vm.Slot) {
			expected := reflect.TypeFor[T]().String()
			for _, entry := range c.activation.state.classes {
				if known, ok := entry.class.(*Class[T]); ok {
					expected = known.name()
				}
			}
			m.ArgTypeError(at, expected)
		})
	}
	return value
}
