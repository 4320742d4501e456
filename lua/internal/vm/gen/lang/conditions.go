package lang

import "github.com/tenure/tenure/lua/internal/vm/gen/ir"

// Cond is a test. It records the branches that go to a label if its outcome is the one wanted.
type Cond struct{ branch func(wanted bool, to Label) }

func relate(r ir.Relation, x, y *ir.Expr) Cond {
	return Cond{func(wanted bool, to Label) {
		s := ir.Stmt{Action: ir.Branch, Relation: r, X: x, Y: y, Label: to.label}
		if !wanted {
			s.Relation = r.Opposite()
		}
		record(s)
	}}
}

// Not is the opposite of c.
func Not(c Cond) Cond { return Cond{func(wanted bool, to Label) { c.branch(!wanted, to) }} }

// All tests from the left until one is false.
func All(conds ...Cond) Cond { return until(false, conds) }

// Any tests from the left until one is true.
func Any(conds ...Cond) Cond { return until(true, conds) }

func until(decisive bool, conds []Cond) Cond {
	return Cond{func(wanted bool, to Label) {
		after, last := NewLabel("decided"), len(conds)-1
		decided := after
		if wanted == decisive {
			decided = to
		}
		for _, c := range conds[:last] {
			c.branch(decisive, decided)
		}
		conds[last].branch(wanted, to)
		after.Here()
	}}
}

// Is tests for the same bits.
func (v Value) Is(w Value) Cond { return relate(ir.Equal, v.e, w.e) }

// IsNot is the opposite of Is.
func (v Value) IsNot(w Value) Cond { return Not(v.Is(w)) }

// Is is x == y.
func (x Int) Is(y Int) Cond { return relate(ir.Equal, x.e, y.e) }

// IsNot is x != y.
func (x Int) IsNot(y Int) Cond { return Not(x.Is(y)) }

// Below is the unsigned x < y.
func (x Int) Below(y Int) Cond { return relate(ir.Below, x.e, y.e) }

// AtMost is the unsigned x <= y.
func (x Int) AtMost(y Int) Cond { return relate(ir.AtMost, x.e, y.e) }

// Above is the unsigned x > y.
func (x Int) Above(y Int) Cond { return relate(ir.Above, x.e, y.e) }

// AtLeast is the unsigned x >= y.
func (x Int) AtLeast(y Int) Cond { return relate(ir.AtLeast, x.e, y.e) }

// Less is the signed x < y.
func (x Int) Less(y Int) Cond { return relate(ir.Less, x.e, y.e) }

// Greater is the signed x > y.
func (x Int) Greater(y Int) Cond { return relate(ir.Greater, x.e, y.e) }

// HasAny is x&mask != 0.
func (x Int) HasAny(mask Int) Cond { return relate(ir.Overlaps, x.e, mask.e) }

// Equals is f == g. Like the two below, it is false for a NaN.
func (f Float) Equals(g Float) Cond { return relate(ir.FloatEqual, f.e, g.e) }

// Less is f < g.
func (f Float) Less(g Float) Cond { return relate(ir.FloatLess, f.e, g.e) }

// AtMost is f <= g.
func (f Float) AtMost(g Float) Cond { return relate(ir.FloatAtMost, f.e, g.e) }
