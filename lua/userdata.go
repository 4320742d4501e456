package lua

import (
	"context"
	"fmt"
	"reflect"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Class describes the userdata that stand for Go values of one type. Any number of states can share
// it. It must not change after its first use.
type Class[T any] struct {
	// Name is what messages call the type.
	Name string
	// Methods are called as u:name(...). Those whose names start with "__" are metamethods, and an
	// __index or a __newindex among them is asked for what is neither a method nor a field. None runs
	// unless its first argument is a userdata of this class; for a binary operator, its first or its
	// second. Without an __eq, two userdata of the class are equal if they hold the same pointer.
	Methods map[string]Func
	// Fields are read as u.name, and assigned as u.name = v.
	Fields map[string]Field
	// Size, if set, gives the Go memory of a value. It counts against the limit until the userdata
	// is collected.
	Size func(T) stats.Bytes

	// A template can hold a userdata only if one of these is set. Shared gives every clone the same
	// Go value, which must then be safe for concurrent use.
	Shared bool
	// Clone gives a clone its own Go value. Many goroutines may call it at once.
	Clone func(T) (T, error)

	// A saved state can hold a userdata only if both of these are set, and Options.Names has the class. Save gives
	// what stands for a value in the file, such as its key. Neither can use the state.
	Save func(T) ([]byte, error)
	// Restore gets the context of the restore, and may keep data. If files are not trusted, neither is that.
	Restore func(ctx context.Context, data []byte) (T, error)
}

// Field is a field of a Class. Its functions get the userdata as their first argument, as methods do.
type Field struct {
	// Get returns the field's value.
	Get Func
	// Set takes the new value as its second argument. Without it, an assignment is an error.
	Set Func
}

// class is a *Class of any type.
type class interface {
	name() string
	methods() map[string]Func
	fields() map[string]Field
	canClone() bool
	clone(*userdata) (*userdata, error)
	canSave() bool
	save(*userdata) ([]byte, error)
	restore(context.Context, []byte) (*userdata, stats.Bytes, error)
}

// userdata is the host value of one that a Class made. It never changes.
type userdata struct {
	value any
	class class
}

func (c *Class[T]) methods() map[string]Func { return c.Methods }
func (c *Class[T]) fields() map[string]Field { return c.Fields }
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

func (c *Class[T]) canSave() bool { return c.Save != nil && c.Restore != nil }

func (c *Class[T]) save(u *userdata) (data []byte, err error) {
	value, _ := u.value.(T) // it may be a nil interface
	if err := safely(func() (err error) { data, err = c.Save(value); return err }); err != nil {
		return nil, fmt.Errorf("a userdata of class %s: %w", c.name(), err)
	}
	return data, nil
}

func (c *Class[T]) restore(ctx context.Context, data []byte) (u *userdata, size stats.Bytes, err error) {
	err = safely(func() error {
		value, err := c.Restore(ctx, data)
		if err == nil {
			u, size = &userdata{value, c}, c.sizeOf(value)
		}
		return err
	})
	return u, size, err
}

func (c *Class[T]) sizeOf(value T) stats.Bytes {
	if c.Size == nil {
		return 0
	}
	return min(c.Size(value), 1<<58)
}

// New makes a userdata for a Go value, which it holds until it is collected.
func (c *Class[T]) New(s *State, value T) (v Value, err error) {
	size := c.sizeOf(value)
	err = s.do(func() {
		s.pushMetatable(c)
		s.vm.Push(s.vm.NewUserdata(&userdata{value, c}, size, 0))
		s.vm.SetMetatable(s.top(), s.vm.Get(s.vm.Top()-1))
		v = s.wrap(s.vm.Pop())
		s.vm.Pop()
	})
	return v, err
}

// Converter makes every T convert as a userdata of the class, as a MarshalLua method would. See
// Options.Converters.
func (c *Class[T]) Converter() Converter {
	return NewConverter(func(value T) (instance[T], error) { return instance[T]{c, value}, nil }, nil)
}

// instance is the stand-in of a class's converter.
type instance[T any] struct {
	class *Class[T]
	value T
}

func (i instance[T]) MarshalLua(s *State) (Value, error) { return i.class.New(s, i.value) }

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
