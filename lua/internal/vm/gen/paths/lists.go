package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// The table library, and next.

// plainList gives the first argument, if PlainList would take it, and its border.
func (c nativeCall) plainList(events ...string) (t Value, n Int) {
	t, n, measured := c.argument(0), Var[Int]("length"), NewLabel("measured")
	c.expect(isMutableTable(t))
	Rarely(Not(isNil(tableMeta(t))), func() {
		for _, event := range append(events, "EventLen") {
			c.expect(lacks(t, event))
		}
	})
	Set(n, border(t, Aside("search", func() {
		Set(n, searchedBorder(t, c.other()))
		Goto(measured)
	})))
	measured.Here()
	return t, n
}

func insert(c nativeCall) {
	c.expect(c.count.Is(N(2)))
	t, position := c.plainList("EventNewIndex")
	c.expect(Any(position.IsNot(zero), lengthOf(tableArray(t)).AtMost(Const("maxOwnList")), vectorFront(tableArray(t)).Is(zero)))
	appendAt := func(at Addr) {
		at = Let("at", at)
		coverItem(t, at)
		store(at, c.argument(1))
		gave(c.args, zero)
	}
	appendAt(inList(t, position, Aside("grow", func() {
		c.expect(Not(isNil(slot(c.args, 1))))
		appendAt(growList(t, c.other()))
	})))
}

// remove takes the last item.
func remove(c nativeCall) {
	c.expect(c.count.Is(one))
	t, n := c.plainList("EventIndex", "EventNewIndex")
	at := Let("at", inList(t, Let("position", n.Minus(one)), c.other()))
	v := Let("value", valueAt(at))
	WriteWithoutBarrier(valueAt(at), nilValue)
	c.give(v)
}

// unpack takes a whole list, and burns a step for each two items.
func unpack(c nativeCall) {
	c.expect(c.count.Is(one))
	t, n := c.plainList("EventIndex", "EventNewIndex")
	c.expect(n.IsNot(zero))
	c.expectRoomFor(n)
	burn(n.Shr(one).Words())
	copyValues(c.args.Slot(N(-1)), listSlot(tableArray(t), zero).Ptr(), n)
	gave(c.args, n)
}

// nextEntry takes a step to an entry that lies straight ahead, or to the end. It burns as traverse does.
func nextEntry(c nativeCall) {
	c.expect(c.count.Minus(one).AtMost(one))
	t, key, i := c.argument(0), Let("key", nilValue), Let("i", zero)
	c.expect(isTable(t))
	If(c.count.IsNot(one), func() { Set(key, slot(c.args, 1)) })
	give := func(key, v Value) {
		v = Let("value", v)
		c.expect(Not(isNil(v)))
		burn(one)
		setSlot(slot(c.args, -1), Let("key", key))
		setSlot(slot(c.args, 0), v)
		gave(c.args, N(2))
	}
	listed, afterList := NewLabel("listed"), NewLabel("afterList")
	end := Aside("end", func() { c.give(nilValue) })
	Rarely(isNil(key), func() {
		c.expect(lengthOf(tableArray(t)).AtMost(Const("maxOwnList")))
		Goto(listed)
	})
	Rarely(Not(positionOf(key).Below(lengthOf(tableArray(t)))), func() {
		Set(i, Int(find(t, key, c.other(), nil, c.other(), c.other())).Minus(Int(tableFields(t))))
		Rarely(tableShape(t).Is(dictionary), func() {
			Set(i, i.Minus(Const("hashData")).Shr(N(4)).Plus(one))
			Goto(afterList)
		})
		Set(i, i.Minus(slotsData).InWords().Plus(one))
		Goto(afterList)
	})
	Set(i, intOf(key))
	listed.Here()
	If(i.Below(lengthOf(tableArray(t))), func() { give(small(i.Plus(one)), listItem(tableArray(t), i)) })
	Set(i, zero)
	afterList.Here()
	shape, fields := Let("shape", tableShape(t)), Let("fields", tableFields(t))
	Rarely(shape.Is(dictionary), func() {
		Unless(i.Below(hashUsed(fields)), end)
		at := Let("at", entryValue(fields, i.Plus(one)))
		give(valueAt(entryKey(at)), valueAt(at))
	})
	Unless(i.Plus(Const("firstField")).AtMost(shapeLast(shape)), end)
	give(valueAt(element(shapeKeys(shape), "listData", i)), listItem(fields, i))
}
