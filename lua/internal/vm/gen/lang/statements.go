package lang

import "github.com/tenure/tenure/lua/internal/vm/gen/ir"

// Var declares a temporary, which must be Set on every path to a use.
func Var[T Term](name string) T { return T{read(building.newVar(name, kindOf[T]()))} }

// Let works x out now, into a new temporary.
func Let[T Term](name string, x T) T {
	v := Var[T](name)
	Set(v, x)
	return v
}

// Set changes a temporary, or one of the machine's registers.
func Set[T Term](v, x T) {
	if exprOf(v).Op != ir.Read {
		panic(building.Name + ": Set needs a temporary")
	}
	record(ir.Stmt{Action: ir.Assign, Var: exprOf(v).Var, X: exprOf(x)})
}

// Write changes a place that the collector does not read.
func Write[T Int | Addr](place, x T) { write(exprOf(place), exprOf(x)) }

// Increase adds to a place.
func Increase(place, by Int) { Write(place, place.Plus(by)) }

// WriteWithoutBarrier changes a place that holds a Value.
func WriteWithoutBarrier(place, v Value) { write(place.e, v.e) }

func write(place, x *ir.Expr) {
	if place.Op != ir.Load {
		panic(building.Name + ": Write needs a place in memory")
	}
	record(ir.Stmt{Action: ir.Store, X: place, Y: x})
}

// Product is the signed x * y, if that fits in 64 bits.
func Product(x, y Int, overflow Label) Int {
	product := Var[Int]("product")
	record(ir.Stmt{Action: ir.Multiply, Var: product.e.Var, X: x.e, Y: y.e, Label: overflow.label})
	return product
}

// Label is a place in the routine that made it.
type Label struct{ label *ir.Label }

// NewLabel makes a label, for Here to place.
func NewLabel(name string) Label { return Label{&ir.Label{Name: building.unique(name)}} }

// Here places l.
func (l Label) Here() Label {
	record(ir.Stmt{Action: ir.Mark, Label: l.label})
	return l
}

// Aside places l out of line, before body, which must not run off its end.
func (l Label) Aside(body func()) Label {
	b := building
	outer, wasRare := b.Body, b.isRare
	b.Body, b.isRare = nil, true
	l.Here()
	body()
	b.checkEnded()
	b.asides = append(b.asides, b.Body...)
	b.Body, b.isRare = outer, wasRare
	return l
}

// Aside gives a new label for code that is out of line.
func Aside(name string, body func()) Label { return NewLabel(name).Aside(body) }

// Goto jumps.
func Goto(l Label) { record(ir.Stmt{Action: ir.Goto, Label: l.label}) }

// When jumps if c holds.
func When(c Cond, to Label) { c.branch(true, to) }

// Unless jumps if c does not hold.
func Unless(c Cond, to Label) { c.branch(false, to) }

// If runs body, in line, if c holds.
func If(c Cond, body func()) {
	after := NewLabel("after")
	Unless(c, after)
	body()
	after.Here()
}

// Rarely is If with the body out of line.
func Rarely(c Cond, body func()) {
	after := NewLabel("back")
	When(c, Aside("rare", func() {
		body()
		Goto(after)
	}))
	after.Here()
}

// Repeat runs body once, and again for as long as c holds.
func Repeat(body func(), c Cond) {
	again := NewLabel("again").Here()
	body()
	When(c, again)
}

// While runs body for as long as c holds.
func While(c Cond, body func()) { If(c, func() { Repeat(body, c) }) }

// Leave returns from the core to Go.
func Leave() { record(ir.Stmt{Action: ir.Leave}) }
