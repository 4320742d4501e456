package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

var rootShape = At[Value](inState("rootShape"))

// allocateTable makes one with n slots of its own, and more bytes after it.
func allocateTable(shape Value, n, more Int) Value {
	t := allocate("t", slotsData.Plus(n.Words()).Plus(more))
	writeHeader(t, "table", n)
	initialise(tableShape(t), shape)
	return t
}

func newTable(in instruction) {
	fields, items := Let("fields", operandC), Let("items", operandD)
	Rarely(fields.Or(items).IsNot(zero), func() {
		require(fields.Minus(one).Below(Const("maxFields")))
		Rarely(items.IsNot(zero), func() { // the table and its list are taken together
			t := allocateTable(rootShape, fields, slotsData.Plus(items.Words()))
			vector := Let("vector", Value(listSlot(t, fields)))
			writeHeader(vector, "vector", items)
			Write(vectorHint(vector), items)
			initialise(tableFields(t), t)
			initialise(tableArray(t), vector)
			in.result(t)
		})
		t := allocateTable(rootShape, fields, zero)
		initialise(tableFields(t), t)
		in.result(t)
	})
	in.result(allocateTable(rootShape, Let("size", Const("defaultSlots")), zero))
}

func newRecord(in instruction) {
	When(isNil(constantK), stop())
	t, n := allocateTable(constantK, Let("size", operandD), zero), Let("n", operandC)
	initialise(tableFields(t), t)
	copyValues(listSlot(t, zero).Ptr(), Base.Slot(operandB), n)
	setSlot(registerA, t)
	skip(n.Plus(N(in.Words)))
}

func newList(count Int) path {
	return func(in instruction) {
		n := Let("n", count)
		require(n.Minus(one).Below(Const("maxOwnList")))
		t := allocateTable(rootShape, n, zero)
		initialise(tableArray(t), t)
		copyValues(listSlot(t, zero).Ptr(), Base.Slot(operandB), n)
		in.result(t)
	}
}

// setList fills a list that has room, and is still in the nursery.
func setList(in instruction) {
	t := Let("t", registerA)
	require(isMutableTable(t))
	array, n := Let("array", tableArray(t)), Let("n", operandB.Minus(one))
	require(All(inNursery(Addr(array)), n.IsNot(zero), operandD.Plus(n).AtMost(lengthOf(array))))
	copyValues(listSlot(array, operandD).Ptr(), Base.Slot(operandA.Plus(one)), n)
	in.next()
}
