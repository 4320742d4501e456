package paths

import (
	"fmt"

	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// Tables that outgrow their small parts: see tryGrowSmallList and tryAddField in package vm.

// replacePart gives a table a new vector of some size, with the first n slots of the part at an offset, and
// gives the address of the next slot.
func replacePart(t Value, which string, n, size Int) Addr {
	vector := allocate("vector", slotsData.Plus(size.Words()))
	writeHeader(vector, "vector", size)
	if which == "tableArray" {
		Write(vectorHint(vector), size)
	}
	part := t.At(Const(which))
	If(n.IsNot(zero), func() {
		old, i := Let("old", valueAt(part)), Let("i", zero)
		Repeat(func() {
			initialise(listItem(vector, i), listItem(old, i))
			If(old.Is(t), func() { WriteWithoutBarrier(listItem(old, i), nilValue) })
			Set(i, i.Plus(one))
		}, i.Below(n))
	})
	next := Let("next", listSlot(vector, n))
	store(part, vector)
	return next
}

// growList makes room after a small, full list in a table with a shape, and gives the address of that slot.
func growList(t Value, other Label) Addr {
	array := Let("array", tableArray(t))
	n, at, made := Let("n", lengthOf(array)), Var[Addr]("at"), NewLabel("made")
	Unless(All(n.Below(Const("smallList")), tableShape(t).IsNot(dictionary)), other)
	Rarely(isGopher, func() { Unless(tableShape(t).Is(rootShape), other) }) // see cursors.go in package vm
	If(All(n.Is(zero), tableFields(t).IsNot(t), lengthOf(t).Is(Const("defaultSlots"))), func() {
		Unless(isNil(array), other)
		store(t.At(Const("tableArray")), t)
		Set(at, listSlot(t, zero))
		Goto(made)
	})
	i := Let("i", zero)
	While(i.Below(n), func() {
		When(isNil(listItem(array, i)), other)
		Set(i, i.Plus(one))
	})
	size := Let("size", Const("defaultSlots"))
	While(size.AtMost(n), func() { Set(size, size.Plus(size)) })
	Set(at, replacePart(t, "tableArray", n, size))
	made.Here()
	return at
}

// storeAfterList completes a store of v, which is not nil, straight after the end of a list.
func (in instruction) storeAfterList(t, v Value) {
	in.follower = nil
	Shared(fmt.Sprint("storeAfterList", in.Words), Params{&t, &v}, func() { in.storeAndGoOn(growList(t, stop()), v) })
}

// transition gives the shape that adds a short string to another, or stops.
func transition(shape, key Value) Value {
	child := Let("child", shapeChild(shape))
	Rarely(Any(isNil(child), keyAt(child, shapeLast(child)).IsNot(key)), func() {
		Set(child, valueAt(probePart(shapeTransitions(shape), key, stringHash(key), stop(), nil)))
		When(isNil(child), stop())
	})
	return child
}

// takeShape completes a store of v in the new field of a child of a table's shape.
func (in instruction) takeShape(t, child, v Value) {
	in.follower = nil
	Shared(fmt.Sprint("takeShape", in.Words), Params{&t, &child, &v}, func() {
		n := Let("n", shapeLast(child).Minus(Const("firstField")))
		If(n.AtLeast(lengthOf(tableFields(t))), func() {
			roomy := NewLabel("roomy")
			If(hasSlotsForFields(t), func() {
				store(t.At(Const("tableFields")), t)
				Goto(roomy)
			})
			size := Let("size", n.Plus(n))
			If(size.Below(Const("defaultSlots")), func() { Set(size, Const("defaultSlots")) })
			replacePart(t, "tableFields", n, size)
			roomy.Here()
		})
		store(t.At(Const("tableShape")), child)
		in.storeAndGoOn(Let("at", fieldSlot(t, shapeLast(child))), v)
	})
}

// hasSlotsForFields holds if a table has no fields yet, and slots of its own that its list has not taken.
func hasSlotsForFields(t Value) Cond {
	return All(isNil(tableFields(t)), tableArray(t).IsNot(t), lengthOf(t).IsNot(zero))
}
