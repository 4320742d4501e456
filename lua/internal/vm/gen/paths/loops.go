package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// numericLoop is the registers of one: see loops.go in package vm.
type numericLoop struct{ current, limit, step, variable Value }

func numericLoopAt(r Ptr) numericLoop {
	return numericLoop{slot(r, 0), slot(r, 1), slot(r, 2), slot(r, 3)}
}

func loopRegisters() Ptr { return Base.Slot(Let("loop", operandA)) }

// loadSmall gives the current value and the limit, and the step decoded.
func (l numericLoop) loadSmall(other Label) (i, limit, step Int) {
	i, limit, step = Let("i", Int(l.current)), Let("limit", Int(l.limit)), Let("step", Int(l.step))
	Unless(isSmall(Value(i.And(limit).And(step))), other)
	Set(step, intOf(Value(step)))
	return i, limit, step
}

func (l numericLoop) turn(v Value, distance Int) {
	setSlot(l.current, v)
	setSlot(l.variable, v)
	jump(distance)
}

func forPrep(in instruction) {
	loop := numericLoopAt(loopRegisters())
	i, limit, step := loop.loadSmall(stop())
	When(step.Is(zero), stop())
	setSlot(loop.variable, Value(i))
	Rarely(step.Less(zero), func() { in.jumpIf(i.Less(limit)) })
	in.jumpIf(i.Greater(limit))
}

func forLoop(in instruction) {
	loop := numericLoopAt(loopRegisters())
	// Above a small integer there are only greater ones.
	i := Let("i", Int(loop.current))
	Unless(All(loop.step.Is(small(one)), isSmall(Value(i)), i.Below(Int(loop.limit))), Aside("general", func() { anyTurn(in, loop) }))
	loop.turn(Value(Let("i", i.Plus(one))), in.distance)
}

func anyTurn(in instruction, loop numericLoop) {
	done := Once("done", in.next)
	i, limit, step := loop.loadSmall(in.outline("Other", forLoopBeyondSmall))
	Rarely(step.Less(zero), func() {
		Set(i, i.Plus(step))
		When(i.Less(limit), done)
		loop.turn(Value(i), in.distance)
	})
	Set(i, i.Plus(step))
	When(i.Greater(limit), done)
	loop.turn(Value(i), in.distance)
}

func forLoopBeyondSmall(in instruction) {
	loop := numericLoopAt(loopRegisters())
	Rarely(isSmall(loop.current), func() { // a boxed limit of the step's sign is beyond every small integer
		limit, step := Let("limit", loop.limit), Let("step", intOf(loop.step))
		require(All(isSmall(loop.step), hasTag(limit, "tagBox"), Not(step.Xor(boxValue(limit)).Less(zero))))
		i := Let("i", Value(Int(loop.current).Plus(step)))
		require(isSmall(i))
		loop.turn(i, in.distance)
	})
	step := strictFloat("step", loop.step, stop())
	require(Let("zero", zero).AsFloat().Less(step))
	i := Let("i", strictFloat("i", loop.current, stop()).Plus(step))
	Rarely(Not(i.AtMost(strictFloat("limit", loop.limit, stop()))), in.next)
	loop.turn(Let("next", floatValue(i)), in.distance)
}

// genericLoop is the registers of one. closing may hold a Cursor or overList instead.
type genericLoop struct {
	iterator, state, control, closing Value
	variables                         Ptr
}

func genericLoopAt(r Ptr) genericLoop {
	return genericLoop{slot(r, 0), slot(r, 1), slot(r, 2), slot(r, 3), r.Slot(N(4))}
}

var overList = Value(Const("overList"))

func iterPrep(instruction) {
	loop := genericLoopAt(loopRegisters())
	require(isNil(loop.closing))
	iterator := Let("iterator", loop.iterator)
	If(hasTag(iterator, "tagNative"), func() {
		If(All(nativeKind(iterator).Is(Const("IntrinsicNext")), isNil(loop.control)), func() { setSlot(loop.closing, small(zero)) })
		If(nativeKind(iterator).Is(Const("IntrinsicIpairsStep")), func() { setSlot(loop.closing, overList) })
	})
	jump(distance)
}

// yield gives the loop an entry, and does the IterLoop that follows.
func (l genericLoop) yield(key, v Value) {
	distance := readAhead(1)
	key = Let("key", key)
	setSlot(l.control, key)
	setSlot(slot(l.variables, 0), key)
	setSlot(slot(l.variables, 1), v)
	Set(PC, PC.Slot(one))
	jump(distance)
}

// endOfLoop gives a label that skips that IterLoop.
func endOfLoop() Label { return Once("end", func() { skip(N(2)) }) }

var hasTwoVariablesAtMost = operandC.AtMost(N(3))

func iterCall(instruction) {
	loop := genericLoopAt(loopRegisters())
	t, cursor := Let("t", loop.state), Let("cursor", Int(loop.closing))
	When(isSmall(Value(cursor)), Aside("traverse", func() {
		require(All(isTable(t), hasTwoVariablesAtMost))
		Set(cursor, intOf(Value(cursor)))
		When(cursor.Less(zero), stop())
		loop.traverse(t, cursor)
	}))
	general := Aside("general", func() {
		for i, v := range []Value{loop.iterator, loop.state, loop.control} {
			setSlot(slot(loop.variables, int64(i)), v)
		}
		callValue(Let("callee", loop.iterator), Let("args", loop.variables.Slot(one)), Let("count", N(2)), distance)
	})
	Unless(All(Value(cursor).Is(overList), isTable(t), hasTwoVariablesAtMost), general)
	last := Let("last", loop.control)
	position := Let("position", intOf(last))
	unset := Aside("unset", func() {
		Unless(lacks(t, "EventIndex"), general)
		Goto(endOfLoop())
	})
	v := Let("value", valueAt(inList(t, position, Aside("pastList", func() {
		When(Any(position.Above(N(1<<31-1)), tableShape(t).Is(dictionary)), general)
		Goto(unset)
	}))))
	When(isNil(v), unset)
	loop.yield(Value(Int(last).Plus(one)), v)
}

// traverse is Traverse: each slot that it looks at burns one.
func (l genericLoop) traverse(t Value, cursor Int) {
	// scan yields the first of the slots from i on that has a value.
	scan := func(i Int, within Cond, end Label, key, value Value) {
		again := NewLabel("scan").Here()
		Unless(within, end)
		v := Let("value", value)
		burn(one)
		Rarely(isNil(v), func() {
			Set(cursor, cursor.Plus(one))
			if i != cursor {
				Set(i, i.Plus(one))
			}
			Goto(again)
		})
		setSlot(l.closing, small(cursor.Plus(one)))
		l.yield(key, v)
	}
	array := Let("array", tableArray(t))
	afterList := Aside("afterList", func() {
		i, shape, fields := Let("i", cursor.Minus(lengthOf(array))), Let("shape", tableShape(t)), Let("fields", tableFields(t))
		Rarely(shape.Is(dictionary), func() {
			at := entryValue(fields, i.Plus(one))
			Rarely(All(i.Is(zero), hashUsed(fields).IsNot(zero), isNil(valueAt(at))), func() {
				setSlot(l.closing, small(cursor)) // the list is paid for
				Goto(stop())                      // step skips removed keys at the start for good
			})
			scan(i, i.Below(hashUsed(fields)), endOfLoop(), valueAt(entryKey(at)), valueAt(at))
		})
		key := valueAt(element(shapeKeys(shape), "listData", i))
		scan(i, i.Plus(Const("firstField")).AtMost(shapeLast(shape)), endOfLoop(), key, listItem(fields, i))
	})
	scan(cursor, cursor.Below(lengthOf(array)), afterList, small(cursor.Plus(one)), listItem(array, cursor))
}

func iterLoop(in instruction) {
	loop := genericLoopAt(loopRegisters())
	control := Let("control", slot(loop.variables, 0))
	Rarely(isNil(control), in.next)
	setSlot(loop.control, control)
	jump(in.distance)
}
