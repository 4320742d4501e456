package lua

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/persist"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// A native's Origin is the Go function that the host gave, or a classMember.

// classMember is a function in a class's metatable.
type classMember struct {
	class class
	name  string
}

func checkNames(names map[string]any) error {
	for name, v := range names {
		_, isClass := v.(class)
		if value := reflect.ValueOf(v); name == "" || !isClass && value.Kind() != reflect.Func || value.IsNil() {
			return fmt.Errorf("%w: Options.Names has %T under the name %q, and takes a function or a *Class under one that is not empty", ErrWrongType, v, name)
		}
	}
	return nil
}

// identityOf tells functions apart, which Go cannot compare, and classes. An interface holds either as one pointer:
// that of a function leads to its code and to what it has captured, and is the same in every copy of the value.
func identityOf(functionOrClass any) unsafe.Pointer {
	return (*[2]unsafe.Pointer)(unsafe.Pointer(&functionOrClass))[1]
}

// namer is Options.Names the other way round, for one save.
type namer struct {
	names      map[string]any
	byIdentity map[unsafe.Pointer]string
}

// find gives the least of the names that a function or a class has.
func (n *namer) find(functionOrClass any) (string, bool) {
	if n.byIdentity == nil {
		n.byIdentity = make(map[unsafe.Pointer]string, len(n.names))
		for name, v := range n.names {
			if other, ok := n.byIdentity[identityOf(v)]; !ok || name < other {
				n.byIdentity[identityOf(v)] = name
			}
		}
	}
	name, ok := n.byIdentity[identityOf(functionOrClass)]
	return name, ok
}

func (n *namer) nameOf(goValue any) (persist.Name, error) {
	if u, ok := goValue.(*userdata); ok {
		name, isNamed := n.find(u.class)
		if !isNamed {
			return persist.Name{}, fmt.Errorf("a userdata of class %s, which Options.Names lacks", u.class.name())
		} else if !u.class.canSave() {
			return persist.Name{}, fmt.Errorf("a userdata of class %s, which has no Save and Restore", u.class.name())
		}
		return persist.Name{Class: name}, nil
	}
	origin := goValue.(*vm.Native).Origin
	if member, ok := origin.(classMember); ok {
		name, isNamed := n.find(member.class)
		if !isNamed {
			return persist.Name{}, fmt.Errorf("a method of class %s, which Options.Names lacks", member.class.name())
		}
		return persist.Name{Class: name, Function: member.name}, nil
	}
	name, isNamed := n.find(origin)
	if !isNamed {
		return persist.Name{}, fmt.Errorf("a Go function that is not a value in Options.Names (%s)", runtime.FuncForPC(reflect.ValueOf(origin).Pointer()).Name())
	}
	return persist.Name{Function: name}, nil
}

func dataOf(goValue any) ([]byte, error) {
	u := goValue.(*userdata)
	return u.class.save(u)
}

// binder gives a state that is being restored the host's side of what the file names.
type binder struct {
	ctx     context.Context
	state   *State
	natives map[persist.Name]*vm.Native
}

func lacking(what, name string) error {
	return fmt.Errorf("%w: Options.Names has no %s %.80q", ErrNotRestorable, what, name)
}

func (b *binder) class(name string) (class, error) {
	c, ok := b.state.options.Names[name].(class)
	if !ok {
		return nil, lacking("class", name)
	}
	return c, checkClass(c)
}

func (b *binder) Function(name persist.Name) (native *vm.Native, err error) {
	if native = b.natives[name]; native != nil {
		return native, nil
	}
	if f := b.state.options.Names[name.Function]; name.Class != "" {
		native, err = b.member(name)
	} else if reflect.ValueOf(f).Kind() == reflect.Func {
		native = nativeFor(Wrap(f), f)
	} else {
		err = lacking("function", name.Function)
	}
	if b.natives == nil {
		b.natives = map[persist.Name]*vm.Native{}
	}
	b.natives[name] = native
	return native, err
}

func (b *binder) member(name persist.Name) (*vm.Native, error) {
	c, err := b.class(name.Class)
	switch {
	case err != nil:
		return nil, err
	case name.Function == "__index":
		return indexOf(c), nil
	case name.Function == "__newindex" && len(c.fields()) > 0:
		return newIndexOf(c), nil
	case c.methods()[name.Function] == nil:
		return nil, fmt.Errorf("%w: class %s has no method %.80q", ErrNotRestorable, c.name(), name.Function)
	}
	return methodOf(c, name.Function), nil
}

// May collect.
func (b *binder) Userdata(name string, data []byte) (vm.Value, error) {
	c, err := b.class(name)
	if err != nil {
		return vm.Nil, err
	} else if !c.canSave() {
		return vm.Nil, fmt.Errorf("%w: class %s has no Save and Restore", ErrNotRestorable, c.name())
	}
	var (
		u    *userdata
		size stats.Bytes
	)
	if b.state.vm.Blocking(func() { u, size, err = c.restore(b.ctx, data) }); err != nil {
		return vm.Nil, fmt.Errorf("%w: a userdata of class %s: %w", ErrNotRestorable, c.name(), err)
	}
	return b.state.vm.NewUserdata(u, size, 0), nil
}

func (b *binder) Keep(name string, v vm.Value) { b.state.keep(v, name) }

func (b *binder) AddClass(name string, metatable vm.Value) error {
	c, err := b.class(name)
	if err == nil && !slices.ContainsFunc(b.state.classes, func(entry classEntry) bool { return entry.class == c }) {
		b.state.addClass(c, metatable)
	}
	return err
}

func (b *binder) AddTask(innermost vm.Value, burnt vm.Fuel) { b.state.addTask(innermost, burnt) }

func (b *binder) SetSteps(steps int64) { b.state.steps = Steps(steps) }
