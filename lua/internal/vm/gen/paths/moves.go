package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Registers, cells and upvalues.

func move(in instruction) { in.result(registerB) }

func loadK(in instruction) { in.result(constantK) }

func loadNil(in instruction) {
	Rarely(operandB.IsNot(one), func() {
		padWithNils(Let("first", Base.Slot(operandA)), Let("i", zero), Let("count", operandB))
		in.next()
	})
	in.result(nilValue)
}

func newCell(in instruction) {
	cell := allocatePair("cell")
	initialise(cellValue(cell), registerB)
	in.result(cell)
}

func cellIn(register Value) Value {
	cell := Let("cell", register)
	require(hasTag(cell, "tagCell"))
	return cell
}

func upvalueCell(i Int) Value { return closureCell(runningFunction, i) }

func getCell(in instruction) { in.result(cellValue(cellIn(registerB))) }

func getUp(in instruction) { in.result(cellValue(upvalueCell(operandB))) }

func setCell(in instruction) {
	in.storeAndGoOn(Let("at", cellIn(registerA).At(Const("cellValue"))), registerB)
}

func setUp(in instruction) {
	in.storeAndGoOn(Let("at", upvalueCell(operandA).At(Const("cellValue"))), registerB)
}

// closure looks at every captured register before it allocates.
func closure(in instruction) {
	n := Let("cells", operandC)
	eachCapture := func(body func(i, index Int, inRegister Cond)) {
		i := Let("i", zero)
		While(i.Below(n), func() {
			capture := PC.Slot(i).Slot(N(in.Words))
			body(i, U8(capture), U16(capture).HasAny(Const("capturedRegister")))
			Set(i, i.Plus(one))
		})
	}
	eachCapture(func(_, index Int, inRegister Cond) { If(inRegister, func() { cellIn(register(index)) }) })
	closure := allocate("closure", Const("closureCells").Plus(n.Words()))
	writeHeader(closure, "closure", n)
	initialise(closureCode(closure), constantK)
	eachCapture(func(i, index Int, inRegister Cond) {
		cell, found := Var[Value]("cell"), NewLabel("found")
		Rarely(Not(inRegister), func() {
			Set(cell, upvalueCell(index))
			Goto(found)
		})
		Set(cell, register(index))
		found.Here()
		initialise(closureCell(closure, i), cell)
	})
	setSlot(registerA, closure)
	skip(n.Plus(N(in.Words)))
}
