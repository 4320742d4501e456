package lua

import (
	"fmt"
	"reflect"
	"slices"
)

// Converter says how one Go type converts, wherever it occurs and whatever methods it has. It is for
// types that the host does not own. See Options.Converters.
type Converter struct {
	typ     reflect.Type
	standIn *plan
	// Either may be nil. Each gives its error or its panic.
	toStandIn, fromStandIn func(reflect.Value) (reflect.Value, error)
}

// NewConverter makes a T convert as a U does: ValueOf converts what toLua gives, and Decode decodes a U
// for fromLua. If either is nil, that direction stays as it was. Neither is called for nil or Null.
//
// They must not use the state, and the clones of a template may call them at once.
func NewConverter[T, U any](toLua func(T) (U, error), fromLua func(U) (T, error)) Converter {
	return Converter{reflect.TypeFor[T](), planOf(reflect.TypeFor[U]()), reflected(toLua), reflected(fromLua)}
}

func reflected[From, To any](f func(From) (To, error)) func(reflect.Value) (reflect.Value, error) {
	if f == nil {
		return nil
	}
	return func(v reflect.Value) (reflect.Value, error) {
		from, _ := reflect.TypeAssert[From](v) // it may be a nil interface
		to := new(To)
		err := safely(func() (err error) { *to, err = f(from); return err })
		return reflect.ValueOf(to).Elem(), err
	}
}

// conventions is what a state's options say about conversion. It never changes, and is nil if they
// say nothing. A number or a boolean from a state points to it, since Decode gets no other word of them.
type conventions struct {
	compat     bool
	converters []Converter
}

func checkConverters(converters []Converter) error {
	for i, c := range converters {
		if c.typ == nil {
			return fmt.Errorf("%w: a Converter comes from NewConverter or Class.Converter", ErrWrongType)
		}
		if slices.ContainsFunc(converters[:i], func(other Converter) bool { return other.typ == c.typ }) {
			return fmt.Errorf("%w: Options.Converters has two for %v", ErrWrongType, c.typ)
		}
	}
	return nil
}

func conventionsFor(options *Options) *conventions {
	if !options.Compat && len(options.Converters) == 0 {
		return nil
	}
	return &conventions{options.Compat, options.Converters}
}

func (c *conventions) isCompat() bool { return c != nil && c.compat }

func (c *conventions) converter(t reflect.Type) *Converter {
	if c != nil {
		for i := range c.converters {
			if c.converters[i].typ == t {
				return &c.converters[i]
			}
		}
	}
	return nil
}

// toLua gives the converter that takes t into Lua, or nil.
func (c *conventions) toLua(t reflect.Type) *Converter {
	if found := c.converter(t); found != nil && found.toStandIn != nil {
		return found
	}
	return nil
}

// fromLua gives the converter that brings t out of Lua, or nil.
func (c *conventions) fromLua(t reflect.Type) *Converter {
	if found := c.converter(t); found != nil && found.fromStandIn != nil {
		return found
	}
	return nil
}
