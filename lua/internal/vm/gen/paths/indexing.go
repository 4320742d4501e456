package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Computed keys.

// index is a key, and its position in a list.
type index struct {
	key      Value
	position Int
}

func keyIn(register Value) index { return index{register, positionOf(register)} }

var integerKey = index{small(operandD), operandD.Minus(one)}

func getIndex(i index) path {
	return func(in instruction) {
		t := Let("t", registerB)
		require(isTable(t))
		beyond := Aside("beyond", func() { in.getBeyondList(t, i.key) })
		v := Let("value", valueAt(inList(t, Let("position", i.position), beyond)))
		Rarely(isNil(v), func() { Unless(lacks(t, "EventIndex"), beyond) })
		in.result(v)
	}
}

// getBeyondList looks in the rest of a table, and along its __index for freeLinks. The instructions that come
// here are of one size.
func (in instruction) getBeyondList(t, key Value) {
	in.follower = nil
	Shared("getBeyondList", Params{&t, &key}, func() {
		links, outside := Let("links", Const("freeLinks")), NewLabel("outside")
		Goto(outside)
		again := NewLabel("link").Here()
		v := rawGet(t, key, outside, stop())
		Rarely(isNil(v), func() {
			nothing := Aside("nothing", func() { in.result(nilValue) })
			When(lacks(t, "EventIndex"), nothing)
			Set(links, links.Minus(one))
			When(links.Is(zero), stop())
			index := indexOf(Let("meta", tableMeta(t)), nothing)
			Rarely(Not(isTable(index)), func() { indexHandler(index, t, key) })
			Set(t, index)
			Goto(again)
		})
		in.result(v)
	})
}

func setIndex(i index, v Value) path {
	return func(in instruction) {
		t := Let("t", registerA)
		require(isMutableTable(t))
		outside := in.outline("Outside", func(in instruction) { in.setOutsideList(Let("t", registerA), Let("key", i.key), v) })
		at := Let("at", inList(t, Let("position", i.position), outside))
		Rarely(isNil(valueAt(at)), func() {
			Rarely(isNil(valueAt(at.Plus(N(-1).Words()))), func() { requirePlainGap(t, at) })
			Rarely(Not(isNil(tableMeta(t))), func() {
				Rarely(Not(lacks(t, "EventNewIndex")), func() { newIndexHandler(t, i.key, v) })
			})
			coverItem(t, at)
			in.storeAndGoOn(at, v)
		})
		in.storeAndGoOn(at, v)
	}
}

// coverItem keeps the rule bounds-cover-the-items for an empty slot of a table's list.
func coverItem(t Value, at Addr) {
	Rarely(isCompat, func() {
		array := Let("array", tableArray(t))
		n := Let("n", Int(at).Minus(Int(array)).Minus(slotsData).InWords().Plus(one))
		If(All(array.IsNot(t), vectorHint(array).Below(n)), func() { Write(vectorHint(array), n) })
	})
}

// requirePlainGap stops unless fillAfterGap would only lower the front for this slot of a table's list.
func requirePlainGap(t Value, at Addr) {
	array := Let("array", tableArray(t))
	If(lengthOf(array).AtMost(Const("smallList")), func() {
		require(Any(array.Is(t), Int(at).AtMost(Int(listSlot(array, vectorHint(array))))))
		item := func(i int64) Int { return Int(listItem(array, N(i))) }
		When(All(
			lengthOf(array).Is(Const("defaultSlots")), tableShape(t).IsNot(dictionary),
			item(0).IsNot(zero), item(1).Or(item(2)).Or(item(3)).Is(zero), Not(isCompat),
		), stop())
	})
	lowerFront(array, at)
}

// lowerFront keeps the rule gaps-lower-the-front for a slot of a list.
func lowerFront(array Value, at Addr) {
	If(lengthOf(array).Above(Const("maxOwnList")), func() {
		offset := Let("offset", Int(at).Minus(Int(array)).Minus(slotsData))
		If(offset.Below(vectorFront(array)), func() { Write(vectorFront(array), offset) })
	})
}

// setOutsideList adds a key to a dictionary that has room, unless the list might want it. To a table with a shape
// it adds the item after a small list, or a field that has a lasting shape. Any other new key is step's, and so is
// any store to __mode.
func (in instruction) setOutsideList(t, key, v Value) {
	at, search, ready := Var[Addr]("at"), NewLabel("search"), NewLabel("ready")
	handler := Aside("handler", func() { newIndexHandler(t, key, v) })
	requireNewValue := func() {
		Unless(lacks(t, "EventNewIndex"), handler)
		When(isNil(v), stop())
	}
	vacancy := newVacancy()
	vacancy.reached.Aside(func() {
		requireNewValue()
		Set(at, addEntry(t, key, vacancy))
		Goto(ready)
	})
	absent := Aside("absent", func() {
		requireNewValue()
		If(positionOf(key).Is(lengthOf(tableArray(t))), func() { in.storeAfterList(t, v) })
		require(hasTag(key, "tagShortString"))
		child := transition(Let("shape", tableShape(t)), key)
		When(isNil(shapeOlder(child)), stop())
		in.takeShape(t, child, v)
	})
	onFloat := Aside("float", func() {
		whole := wholeKey(key, stop())
		Set(at, inList(t, Let("position", positionOf(whole)), Aside("beyond", func() {
			require(lacks(t, "EventNewIndex")) // a handler must get the key as it was
			Set(key, whole)
			Goto(search)
		})))
		When(isNil(valueAt(at)), stop())
		Goto(ready)
	})

	When(key.Is(eventKey(Const("EventMode"))), stop())
	search.Here()
	Set(at, find(t, key, absent, vacancy, onFloat, stop()))
	Rarely(isNil(valueAt(at)), func() {
		requireFreeRefill()
		When(All(isCompat, isNumber(key)), stop())
		Unless(lacks(t, "EventNewIndex"), handler)
	})
	ready.Here()
	in.storeAndGoOn(at, v)
}

// printOfWord gives a fingerprint in its lower half.
func printOfWord(n Int) Int {
	n = Let("n", n)
	return n.Plus(n.Shr(N(32)).Times(Const("wordFactor")))
}

// addEntry is appendEntry, and gives the address for the value.
func addEntry(t, key Value, v *vacancy) Addr {
	part, checked := Let("part", tableFields(t)), NewLabel("checked")
	Rarely(isSmall(key), func() {
		position := Let("position", positionOf(key))
		require(All(position.IsNot(lengthOf(tableArray(t))), position.AtLeast(Const("smallList")), Not(isCompat)))
		Set(v.hash, printOfWord(intOf(key)))
		Goto(checked)
	})
	Rarely(Not(hasTag(key, "tagShortString")), func() {
		Set(v.hash, printOfWord(identityOf(key)).Plus(Const("printOfObjects")))
		Goto(checked)
	})
	When(hashFront(part).AtLeast(Const("hasRestoredPrints")), stop())
	// Step may restore the key's erased entry. Which others the probe passes depends on the process's seeds, and
	// so must not decide a stop.
	passed := Let("passed", v.hash.And(hashMask(part)))
	Set(v.hash, v.hash.Shr(N(32))) // from here on it is the fingerprint
	While(passed.IsNot(v.position), func() {
		number := Let("number", indexCell(part, passed))
		When(All(isNil(valueAt(entryKey(entryValue(part, number)))), fingerprint(part, number).Is(v.hash)), stop())
		Set(passed, passed.Plus(one).And(hashMask(part)))
	})
	checked.Here()
	number := Let("number", hashUsed(part))
	When(number.Plus(number).Is(lengthOf(part)), stop())
	Set(number, number.Plus(one))
	Write(hashUsed(part), number)
	Write(indexCell(part, v.position), number)
	Write(fingerprint(part, number), v.hash)
	at := Let("at", entryValue(part, number))
	store(entryKey(at), key)
	return at
}

// border is RawLen, where that needs no search.
func border(t Value, unknown Label) Int {
	array := Let("array", tableArray(t))
	n, found, full := Let("n", lengthOf(array)), NewLabel("found"), NewLabel("full")
	items := Let("items", listSlot(array, zero).Ptr())
	has := func(offset int64) Cond { return Not(isNil(slot(items.Slot(n), offset))) }
	Rarely(isCompat, func() { When(All(tableShape(t).Is(dictionary), hashTopKey(tableFields(t)).IsNot(zero)), unknown) })
	When(n.Is(zero), full)
	Rarely(has(-1), func() {
		When(isNil(slot(items, 0)), unknown)
		full.Here()
		When(tableShape(t).Is(dictionary), unknown)
		Goto(found)
	})
	Rarely(array.Is(t), func() { // among a table's first slots, firstBorder finds the last item
		Repeat(func() {
			Set(n, n.Minus(one))
			When(Any(n.Is(zero), has(-1)), found)
		}, n.Below(Const("defaultSlots")))
		Goto(unknown)
	})
	Unless(vectorHint(array).Below(n), unknown)
	Set(n, vectorHint(array))
	hinted := NewLabel("hinted")
	Rarely(Not(has(0)), func() {
		When(Any(n.Is(zero), has(-1)), found)
		Set(n, n.Minus(one))
		When(Any(n.Is(zero), has(-1)), hinted)
		Goto(unknown)
	})
	Set(n, n.Plus(one))
	When(has(0), unknown)
	hinted.Here()
	Write(vectorHint(array), n)
	found.Here()
	return n
}

// searchedBorder is RawLen for a list that has not been measured yet, or for a dictionary's that is full.
func searchedBorder(t Value, unknown Label) Int {
	When(isCompat, unknown)
	array := Let("array", tableArray(t))
	n, found := Let("n", lengthOf(array)), NewLabel("found")
	isPresent := func(key Int) Cond { return Not(isNil(listItem(array, key.Minus(one)))) }
	If(Any(n.Is(zero), isPresent(n)), func() {
		Unless(All(tableShape(t).Is(dictionary), Any(n.Is(zero), isPresent(one))), unknown)
		key := Let("key", small(n.Plus(one)))
		When(isNil(valueAt(probe(t, key, mix(Int(key)), found, nil))), found)
		Goto(unknown)
	})
	When(All(array.IsNot(t), vectorHint(array).Below(n)), unknown)
	absent := Let("absent", n)
	Set(n, n.Minus(one))
	If(All(n.IsNot(zero), Not(isPresent(n))), func() {
		Set(n, zero)
		Repeat(func() {
			middle, halved := Let("middle", n.Plus(absent).Shr(one)), NewLabel("halved")
			If(isPresent(middle), func() {
				Set(n, middle)
				Goto(halved)
			})
			Set(absent, middle)
			halved.Here()
		}, absent.Minus(n).Above(one))
	})
	If(array.IsNot(t), func() { Write(vectorHint(array), n) })
	found.Here()
	return n
}

func length(in instruction) {
	v := Let("v", registerB)
	Rarely(Not(isTable(v)), func() {
		require(isString(v))
		in.result(small(lengthOf(v)))
	})
	Rarely(Not(isNil(tableMeta(v))), func() { require(lacks(v, "EventLen")) })
	search := in.outline("Search", func(in instruction) { in.result(small(searchedBorder(Let("t", registerB), stop()))) })
	in.result(small(border(v, search)))
}
