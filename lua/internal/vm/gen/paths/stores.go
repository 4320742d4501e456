package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Only store and storeAndGoOn may write a Value to an object that the collector has seen.

// setSlot writes a slot of the current coroutine's stack, which is a root.
func setSlot(place, v Value) { WriteWithoutBarrier(place, v) }

// initialise writes an object in the nursery.
func initialise(place, v Value) { WriteWithoutBarrier(place, v) }

// store writes the slot at an address, with the precise barrier of raw.BarrierLayout.
func store(at Addr, v Value) {
	at = Let("at", at)
	WriteWithoutBarrier(valueAt(at), v)
	Rarely(isFollowed(v), func() { If(Not(inNursery(at)), func() { remember(at) }) })
}

// storeAndGoOn is store and next, with the barrier's longer part shared. at must be a temporary.
func (in instruction) storeAndGoOn(at Addr, v Value) {
	v = Let("value", v)
	WriteWithoutBarrier(valueAt(at), v)
	Rarely(isFollowed(v), func() {
		If(inNursery(at), in.next)
		Set(PC, PC.Slot(N(in.Words)))
		Shared("remember", Params{&at}, func() {
			remember(at)
			dispatch()
		})
	})
	in.next()
}

func isFollowed(v Value) Cond { return Int(v).Minus(firstRef).Below(At[Int](inState("storeSpan"))) }

func inNursery(a Addr) Cond {
	return Int(a).Minus(At[Int](inState("nurseryStart"))).Below(At[Int](inState("nurserySpan")))
}

// remember is the barrier's taken branch, for a slot outside the nursery.
func remember(at Addr) {
	done := NewLabel("remembered")
	If(Int(valueAt(at)).AtLeast(At[Int](inState("youngEnd"))), func() {
		log := Let("log", At[Ptr](inState("log")))
		left := Let("left", At[Int](log).Minus(Const("logEntry")))
		Write(At[Int](log), left)
		If(Not(left.Less(zero)), func() {
			Set(log, log.Plus(left))
			Write(At[Addr](log.Slot(one)), at)
			Write(At[Int](log.Slot(N(2))), Int(valueAt(at)))
			Goto(done)
		})
	})
	dirty(at)
	done.Here()
}

func dirty(at Addr) {
	Write(U8(At[Ptr](inState("cards")).Plus(Int(at).Shr(Const("cardShift")))), Const("dirtyCard"))
	Write(U8(At[Ptr](inState("decks")).Plus(Int(at).Shr(Const("deckShift")))), Const("dirtyCard"))
}

// requireFreeRefill comes before an entry without a value gets one, and keeps the rule refill-stores-the-key.
func requireFreeRefill() { require(At[Int](inState("log")).Is(zero)) }

// allocate takes zeroes from the nursery, or stops. Nothing may stop after it: the object needs its header.
func allocate(name string, size Int) Value {
	zone := Let("zone", At[Ptr](inState("zone")))
	obj := Let(name, At[Value](zone))
	end := Let("end", obj.At(size))
	require(Int(end).AtMost(At[Int](zone.Slot(one))))
	Write(At[Addr](zone), end)
	return obj
}

func header(kind string) Int { return At[Int](inState("headers").Plus(OffsetOf("headers." + kind))) }

func writeHeader(obj Value, kind string, length Int) {
	Write(At[Int](obj.Ptr()), length.Shl(N(32)).Or(header(kind)))
}

// allocatePair makes a cell or a box.
func allocatePair(kind string) Value {
	obj := allocate(kind, N(2).Words())
	Write(At[Int](obj.Ptr()), header(kind))
	return obj
}

// copyValues moves n values, at least one and the lowest first, to a stack or to an object in the nursery.
func copyValues(to, from Ptr, n Int) {
	to, from, i := Let("to", to), Let("from", from), Let("i", zero)
	Repeat(func() {
		WriteWithoutBarrier(At[Value](to.Slot(i)), At[Value](from.Slot(i)))
		Set(i, i.Plus(one))
	}, i.Below(n))
}

// shiftUp moves n values of the stack, at least one, up by one slot.
func shiftUp(first Ptr, n Int) {
	i := Let("i", n)
	Repeat(func() {
		setSlot(At[Value](first.Slot(i)), slot(first.Slot(i), -1))
		Set(i, i.Minus(one))
	}, i.IsNot(zero))
}

// padWithNils clears the stack's slots from have up to want, and raises have to that.
func padWithNils(first Ptr, have, want Int) {
	While(have.Below(want), func() {
		setSlot(At[Value](first.Slot(have)), nilValue)
		Set(have, have.Plus(one))
	})
}

// moveAdjusted moves n values into want slots of the stack, dropping some or adding nils. It changes n.
func moveAdjusted(to, from Ptr, n, want Int) {
	Rarely(n.Above(want), func() { Set(n, want) })
	If(n.IsNot(zero), func() { copyValues(to, from, n) })
	Rarely(n.Below(want), func() { padWithNils(to, n, want) })
}

func setTop(p Ptr) { Write(stackTop, p.Addr()) }

func countToTop(first Ptr) Int { return stackTop.Ptr().Since(first).InWords() }
