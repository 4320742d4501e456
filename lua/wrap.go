package lua

import (
	"context"
	"fmt"
	"reflect"

	"github.com/tenure/tenure/stats"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	stateType   = reflect.TypeFor[*State]()
	funcType    = reflect.TypeFor[Func]()
)

// Wrap makes a Func from any Go function, by reflection. It panics if given anything else.
//
// A parameter of type context.Context or *State gets the call's own. The others take the arguments,
// as Value.Decode gives them; but strings and numbers convert to each other as for the standard library,
// and must be there. An integer takes no fraction, in compat mode too. A pointer makes an argument
// optional. The results are converted by ValueOf, except that a last one of type error is raised.
// ErrTooLarge bounds all the arguments of a call together.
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
	return newWrapper(f).call
}

// wrapper is a Go function, with the plans of its parameters and of its results but for a last error.
type wrapper struct {
	function   reflect.Value
	parameters []*plan
	rest       *plan // of each argument after those, if the function is variadic
	results    []*plan
}

func newWrapper(function reflect.Value) *wrapper {
	w, t := &wrapper{function: function}, function.Type()
	for in := range t.Ins() {
		w.parameters = append(w.parameters, planOf(in))
	}
	if last := t.NumIn() - 1; t.IsVariadic() {
		w.parameters, w.rest = w.parameters[:last], w.parameters[last].elem
	}
	for out := range t.Outs() {
		w.results = append(w.results, planOf(out))
	}
	if last := t.NumOut() - 1; last >= 0 && t.Out(last) == errorType {
		w.results = w.results[:last]
	}
	return w
}

func (w *wrapper) call(c Call) error {
	if c == (Call{}) {
		return w // see originTitle
	}
	in, err := w.arguments(c)
	if err != nil {
		return err
	}
	out := w.function.Call(in)
	if last := len(w.results); last < len(out) && !out[last].IsNil() {
		return out[last].Interface().(error)
	}
	s, results := c.State(), make([]Value, len(w.results))
	for i, p := range w.results {
		err := s.do(func() {
			e := newEncoder(s, exactly, nil)
			e.push(out[i], p)
			results[i] = s.wrap(s.vm.Pop())
		})
		if err != nil {
			return fmt.Errorf("bad result #%d: %w", i+1, problem{err})
		}
	}
	return c.Return(results...)
}

func (w *wrapper) arguments(c Call) ([]reflect.Value, error) {
	in, position := make([]reflect.Value, 0, len(w.parameters)), 1
	var copied stats.Bytes
	for len(in) < len(w.parameters) || w.rest != nil && position <= c.NumArgs() {
		p := w.rest
		if len(in) < len(w.parameters) {
			p = w.parameters[len(in)]
		}
		switch {
		case p.typ == contextType && len(in) < len(w.parameters):
			in = append(in, reflect.ValueOf(c.Context()))
		case p.typ == stateType && len(in) < len(w.parameters):
			in = append(in, reflect.ValueOf(c.State()))
		default:
			target := reflect.New(p.typ).Elem()
			if err := decodeArgument(c, position, target, p, &copied); err != nil {
				return nil, c.ArgError(position, err)
			}
			in, position = append(in, target), position+1
		}
	}
	return in, nil
}

// decodeArgument is Decode that counts on from the arguments before it, since a script can pass one
// string any number of times.
func decodeArgument(c Call, i int, target reflect.Value, p *plan, copied *stats.Bytes) error {
	d := decoder{conventions: c.State().conventions}
	v := c.Arg(i)
	isOrdinary := p.unmarshaler == noFormat && !p.isJSONNumber && d.converter(p.typ) == nil
	if v.IsNil() || isOrdinary && (v.Type() != TypeUserdata || v.IsNull()) {
		v = coercedArgument(c, i, p)
	}
	if v.IsNil() { // an argument that is left out is not a null for UnmarshalJSON
		return nil
	}
	return v.read(func(r *reader, v Value) error {
		d.reader, r.size = r, *copied+stats.Bytes(p.typ.Size())
		err := d.decode(v, target, p)
		*copied = r.size
		return err
	})
}

// coercedArgument applies the standard library's rules for strings and numbers.
func coercedArgument(c Call, i int, p *plan) Value {
	v := c.Arg(i)
	switch {
	case p.isInt() || p.isUint():
		return Int(c.checkWhole(i))
	case p.isFloat():
		return Float(c.CheckFloat(i))
	case p.kind == reflect.String && v.Type() != TypeString:
		return String(c.CheckString(i))
	}
	return v
}
