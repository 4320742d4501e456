package bytecode

import "reflect"

const (
	chargeBatch = 4096 // bytes
	burnBatch   = 256  // steps
)

// Budget passes charges to a Meter in batches. When the meter refuses, it calls Abort.
type Budget struct {
	meter  Meter
	credit int // bytes charged and not yet used
	steps  int // taken and not yet burnt
}

// NewBudget returns a budget that draws on meter, or an endless one if meter is nil.
func NewBudget(meter Meter) *Budget { return &Budget{meter: meter} }

// Charge pays for one allocation, with what Go's size classes may add to it.
func (b *Budget) Charge(bytes int) {
	b.credit -= bytes + min(bytes/4+16, 8192)
	if b.credit < 0 && b.meter != nil {
		if err := b.meter.Charge(chargeBatch - b.credit); err != nil {
			Abort(err)
		}
		b.credit = chargeBatch
	}
}

// Burn pays for time.
func (b *Budget) Burn(steps int) {
	if b.steps += steps; b.steps >= burnBatch {
		b.Flush()
	}
}

// Flush reports the steps that have not filled a batch.
func (b *Budget) Flush() {
	steps := b.steps
	b.steps = 0
	if b.meter != nil {
		if err := b.meter.Burn(steps); err != nil {
			Abort(err)
		}
	}
}

// New is new(T), paid for.
func New[T any](b *Budget) *T {
	b.Charge(int(reflect.TypeFor[T]().Size()))
	return new(T)
}

// Make is make([]T, n), paid for; it returns nil for no elements.
func Make[T any](b *Budget, n int) []T {
	if n == 0 {
		return nil
	}
	b.Charge(n * int(reflect.TypeFor[T]().Size()))
	return make([]T, n)
}

// Clone returns a copy of s with no spare capacity, paid for.
func Clone[T any](b *Budget, s []T) []T {
	clone := Make[T](b, len(s))
	copy(clone, s)
	return clone
}

// Append is append(s, values...), paid for.
func Append[T any](b *Budget, s []T, values ...T) []T {
	if need := len(s) + len(values); need > cap(s) {
		s = append(Make[T](b, max(need, 2*cap(s), 4))[:0], s...)
	}
	return append(s, values...)
}

type aborted struct{ err error }

// Abort unwinds to the nearest Catch, which returns err.
func Abort(err error) { panic(aborted{err}) }

// Catch runs work, and returns the error that it passed to Abort, if any.
func Catch(work func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case aborted:
			err = r.err
		default:
			panic(r)
		}
	}()
	work()
	return nil
}
