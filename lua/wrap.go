package lua

import (
	"context"
	"fmt"
	"reflect"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	stateType   = reflect.TypeFor[*State]()
	errorType   = reflect.TypeFor[error]()
)

// Wrap makes a Func from any Go function, by reflection. It panics if given anything else.
//
// A parameter of type context.Context or *State gets the call's own. The others take the arguments,
// as Value.Decode gives them; but strings and numbers convert as for the standard library, and must
// be there. A pointer makes an argument optional. The results are converted by ValueOf, except that a
// last one of type error is raised. ErrTooLarge bounds all the arguments of a call together.
//
// A struct, or a pointer to one, takes a table as well as a userdata. For a value that scripts must
// not be able to make up, take a Value and use Userdata. The receiver of a Class's method is safe.
func Wrap(function any) Func {
	f := reflect.ValueOf(function)
	if f.Kind() != reflect.Func || f.IsNil() {
		panic(fmt.Errorf("%w: Wrap needs a function, and got %T", ErrWrongType, function))
	}
	t := f.Type()
	if t.ConvertibleTo(funcType) {
		return f.Convert(funcType).Interface().(Func)
	}
	return func(c Call) error {
		in, err := goArguments(c, t)
		if err != nil {
			return err
		}
		out := f.Call(in)
		if last := len(out) - 1; last >= 0 && t.Out(last) == errorType {
			if !out[last].IsNil() {
				return out[last].Interface().(error)
			}
			out = out[:last]
		}
		results := make([]Value, len(out))
		for i := range out {
			if results[i], err = c.State().ValueOf(out[i].Interface()); err != nil {
				return err
			}
		}
		return c.Return(results...)
	}
}

func goArguments(c Call, function reflect.Type) ([]reflect.Value, error) {
	fixed := function.NumIn()
	if function.IsVariadic() {
		fixed--
	}
	in, position := make([]reflect.Value, 0, function.NumIn()), 1
	var copied stats.Bytes
	for len(in) < fixed || function.IsVariadic() && position <= c.NumArgs() {
		t := function.In(min(len(in), fixed))
		if len(in) >= fixed {
			t = t.Elem()
		}
		switch t {
		case contextType:
			in = append(in, reflect.ValueOf(c.Context()))
		case stateType:
			in = append(in, reflect.ValueOf(c.State()))
		default:
			target := reflect.New(t)
			if err := decodeArgument(argumentFor(c, position, target.Elem()), target.Elem(), &copied); err != nil {
				return nil, c.ArgError(position, err)
			}
			in, position = append(in, target.Elem()), position+1
		}
	}
	return in, nil
}

// decodeArgument is Decode that counts on from the arguments before it, since a script can pass one
// string any number of times.
func decodeArgument(v Value, target reflect.Value, copied *stats.Bytes) error {
	if v.state == nil {
		return decodePlain(v, target)
	}
	return v.read(func(r *reader, object vm.Value) error {
		r.size = *copied + stats.Bytes(target.Type().Size())
		err := r.decode(object, target)
		*copied = r.size
		return err
	})
}

func argumentFor(c Call, i int, target reflect.Value) Value {
	v := c.Arg(i)
	switch {
	case target.Addr().NumMethod() > 0 && !v.IsNil(), v.Type() == TypeUserdata:
	case target.CanInt() || target.CanUint():
		return Int(c.CheckInt(i))
	case target.CanFloat():
		return Float(c.CheckFloat(i))
	case target.Kind() == reflect.String && v.Type() != TypeString:
		return String(c.CheckString(i))
	}
	return v
}
