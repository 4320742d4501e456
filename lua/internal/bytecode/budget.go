package bytecode

const (
	chargeBatch = 4096 // bytes
	burnBatch   = 256  // steps
)

// Budget passes charges to a Meter in batches, and gives out memory: see memory.go.
// When the meter refuses, it calls Abort.
type Budget struct {
	meter  Meter
	lender Lender // the meter, if it is one
	slab   []byte // what is left of the last one lent
	credit int    // bytes charged and not yet used
	steps  int    // taken and not yet burnt
}

// NewBudget returns a budget that draws on meter, or an endless one if meter is nil.
func NewBudget(meter Meter) *Budget {
	lender, _ := meter.(Lender)
	return &Budget{meter: meter, lender: lender}
}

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
