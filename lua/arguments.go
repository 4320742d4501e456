package lua

import (
	"context"
	"errors"
	"math"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Call is one call of a Go function. Its arguments count from 1, as in Lua's messages. It is good
// until the function returns: afterwards its methods panic with ErrScopeClosed.
//
// The Check methods convert as the standard library does. For a bad argument they do not return:
// they leave the function by a panic, which becomes Lua's usual error.
type Call struct {
	activation *activation
	serial     uint64
}

func (c Call) open() *activation {
	if c.activation == nil || c.activation.serial != c.serial {
		panic(ErrScopeClosed)
	}
	return c.activation
}

// State gives the state that made the call.
func (c Call) State() *State { return c.open().state }

// Context gives the context of the call from Go that led here.
func (c Call) Context() context.Context { return c.open().ctx }

// NumArgs gives the number of arguments.
func (c Call) NumArgs() int { return len(c.open().bare) }

// Arg gives argument i, or nil if there is none.
func (c Call) Arg(i int) Value {
	if a := c.open(); uint(i-1) < uint(len(a.bare)) {
		return a.argument(i - 1)
	}
	return Value{}
}

// Args gives a copy of the arguments from i on.
func (c Call) Args(i int) (args []Value) {
	for a, at := c.open(), max(i, 1)-1; at < len(a.bare); at++ {
		args = append(args, a.argument(at))
	}
	return args
}

// Check gives argument i, which must be of type t.
func (c Call) Check(i int, t Type) Value {
	v := c.Arg(i)
	if v.Type() != t {
		c.convert(i, func(m *vm.State, at vm.Slot) { m.ArgTypeError(at, t.String()) })
	}
	return v
}

// CheckInt gives argument i as an integer. In compat mode it drops a fraction, as gopher-lua's does.
func (c Call) CheckInt(i int) int64 {
	if args := c.open().bare; uint(i-1) < uint(len(args)) && args[i-1].IsInt() {
		return args[i-1].Int()
	}
	return c.convertToInt(i)
}

func (c Call) convertToInt(i int) (n int64) {
	c.convert(i, func(m *vm.State, at vm.Slot) {
		// Compat mode drops a fraction, but no integer stands for a float that is out of range.
		if f, isNumber := m.ToFloat(m.Get(at)); isNumber && !(math.MinInt64 <= f && f < math.MaxInt64) {
			if _, fits := m.ToInt(m.Get(at)); !fits {
				m.ArgError(at, errNotWhole.Error())
			}
		}
		n = m.CheckInt(at)
	})
	return n
}

// checkWhole is CheckInt that drops no fraction.
func (c Call) checkWhole(i int) int64 {
	n := c.CheckInt(i)
	if c.State().conventions.isCompat() && float64(n) != c.CheckFloat(i) {
		panic(raised{c.ArgError(i, errNotWhole)})
	}
	return n
}

var errNotWhole = errors.New("number has no integer representation")

// CheckFloat gives argument i as a float.
func (c Call) CheckFloat(i int) (f float64) {
	switch v := c.Arg(i); v.form() {
	case formFloat:
		return number.FlipNaN(math.Float64frombits(v.word))
	case formInt:
		return float64(int64(v.word))
	}
	c.convert(i, func(m *vm.State, at vm.Slot) { f = m.CheckFloat(at) })
	return f
}

// CheckString gives a copy of argument i as a string. Value.AppendBytes spares the allocation.
func (c Call) CheckString(i int) (text string) {
	c.convert(i, func(m *vm.State, at vm.Slot) {
		bytes := m.Bytes(m.CheckString(at))
		m.BurnBytes(len(bytes))
		text = string(bytes)
	})
	return text
}

// convert lets the machine read the argument, which is still in the function's frame.
func (c Call) convert(i int, read func(*vm.State, vm.Slot)) {
	a := c.open()
	s := a.state
	err := s.do(func() {
		if a.serial != c.serial || s.depth != a.depth {
			s.vm.Abort(ErrScopeClosed)
		}
		read(s.vm, vm.Slot(min(uint(i-1), vm.MaxStack)+1))
	})
	if err != nil {
		panic(raised{err})
	}
}

// ArgError gives the error that argument i is bad, for the function to return.
func (c Call) ArgError(i int, problem error) error {
	return &argumentError{i, problem}
}

// Return sets the function's results. It gives nil, so that a function can end with
// "return c.Return(...)".
func (c Call) Return(results ...Value) error {
	a := c.open()
	if len(results) == 1 && results[0].form() == formInt && raw.FitsInt(int64(results[0].word)) {
		a.result, a.ending = raw.Int(int64(results[0].word)), returnsBare
	} else {
		a.setReturned(results)
	}
	return nil
}

func (a *activation) setReturned(results []Value) {
	if len(results) == 1 {
		if bare, ok := results[0].bare(); ok {
			a.result, a.ending = bare, returnsBare
			return
		}
	}
	a.setResults(results, returnsValues)
}

func (a *activation) setResults(results []Value, e ending) {
	a.results, a.ending = append(a.results[:0], results...), e
}

// Yield is Return that suspends the running coroutine with the values instead. The arguments of
// the next resume become the function's results.
func (c Call) Yield(values ...Value) error { return c.YieldThen(nil, values...) }

// YieldThen is Yield after which next runs, with the arguments of the resume. Its results are the
// function's, and it may yield again.
func (c Call) YieldThen(next Func, values ...Value) error {
	c.open().setResults(values, yieldsValues)
	c.activation.next = next
	return nil
}
