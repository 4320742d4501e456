package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Searches outside a table's list: see hash.go and caches.go.

// vacancy is where a probe of a hash part has ended without its key.
type vacancy struct {
	hash, position Int
	reached        Label
}

func newVacancy() *vacancy {
	return &vacancy{Var[Int]("hash"), Var[Int]("position"), NewLabel("vacant")}
}

func indexCell(part Value, position Int) Int {
	return U32(hashIndex(part).At(Const("indexData")).Plus(position.Shl(N(2))).Ptr())
}

func fingerprint(part Value, number Int) Int { return indexCell(part, number.Plus(hashMask(part))) }

// entryValue is the address of the value of the entry that an index knows by this number.
func entryValue(part Value, number Int) Addr {
	return part.At(number.Shl(N(4))).Plus(Const("hashData").Minus(one.Words()))
}

func entryKey(value Addr) Addr { return value.Plus(N(-1).Words()) }

// probe gives the address of the value for a key that equals only itself, in a dictionary. Without one it
// goes to the vacancy, or to absent if that is nil.
func probe(t, key Value, hash Int, absent Label, v *vacancy) Addr {
	return probePart(tableFields(t), key, hash, absent, v)
}

// probePart is probe for a hash part, which may be nil.
func probePart(part, key Value, hash Int, absent Label, v *vacancy) Addr {
	part, at, position := Let("part", part), Var[Addr]("at"), Var[Int]("position")
	if v != nil {
		Set(v.hash, hash)
		hash, position, absent = v.hash, v.position, v.reached
	}
	Set(position, hash)
	again := NewLabel("probe").Here()
	Set(position, position.And(hashMask(part)))
	number := Let("number", indexCell(part, position))
	When(number.Is(zero), absent)
	Set(at, entryValue(part, number))
	Rarely(valueAt(entryKey(at)).IsNot(key), func() {
		Set(position, position.Plus(one))
		Goto(again)
	})
	return at
}

// fact is the entry of the megamorphic cache for a shape and a short string.
type fact struct {
	shape       Value
	keyAndPlace Ptr
	isKnown     Cond
}

func factFor(shape, key Value) fact {
	index := Let("index", Int(key).Plus(Int(key)).Xor(Int(shape)).And(Const("shapeCacheSize").Minus(one).Words()))
	entry := Let("fact", At[Ptr](inState("shapeCache")).Plus(index.Shl(one)))
	f := fact{shape: At[Value](entry.Plus(OffsetOf("shapeFact.shape"))), keyAndPlace: entry.Plus(OffsetOf("shapeFact.keyAndPlace"))}
	f.isKnown = All(f.shape.Is(shape), At[Int](f.keyAndPlace).Shr(N(8)).Is(Int(key)))
	return f
}

func countDispatch(field string) {
	Increase(At[Int](inState("dispatch").Plus(OffsetOf("DispatchStats."+field))), one)
}

// placer gives the place of a short string in a shape, or goes to unknown.
type placer func(shape, key Value, unknown Label) Int

// cachedPlace needs fewer temporaries than scannedPlace, and suits keys that seldom miss.
func cachedPlace(shape, key Value, unknown Label) Int {
	f := factFor(shape, key)
	Unless(f.isKnown, unknown)
	countDispatch("MegamorphicHits")
	return Let("place", U8(f.keyAndPlace))
}

// scannedPlace is placeOf, once the state has a cache.
func scannedPlace(shape, key Value, unknown Label) Int {
	f, known := factFor(shape, key), NewLabel("known")
	Rarely(Not(f.isKnown), func() {
		When(U8(inState("hasShapeCache")).Is(zero), unknown)
		countDispatch("MegamorphicMisses")
		WriteWithoutBarrier(f.shape, shape)
		Write(At[Int](f.keyAndPlace), Int(key).Shl(N(8)))
		place := Let("place", shapeLast(shape))
		While(place.AtLeast(Const("firstField")), func() {
			If(keyAt(shape, place).Is(key), func() {
				Write(U8(f.keyAndPlace), place)
				Goto(known)
			})
			Set(place, place.Minus(one))
		})
		Goto(known)
	})
	countDispatch("MegamorphicHits")
	known.Here()
	return Let("place", U8(f.keyAndPlace))
}

func keyAt(shape Value, place Int) Value {
	return valueAt(element(shapeKeys(shape), "listData", place.Minus(Const("firstField"))))
}

// findName gives the address of the value for a short string. absent and v are as for probe, and unknown is
// for what step must look up.
func findName(t, key Value, placeOf placer, absent Label, v *vacancy, unknown Label) Addr {
	at, found, shape := Var[Addr]("at"), NewLabel("found"), Let("shape", tableShape(t))
	Rarely(shape.IsNot(dictionary), func() {
		place := placeOf(shape, key, unknown)
		When(place.Is(zero), absent)
		Set(at, fieldSlot(t, place))
		Goto(found)
	})
	Set(at, probe(t, key, stringHash(key), absent, v))
	found.Here()
	return at
}

// find is findName for any key but an integer within the list. A float goes to onFloat.
func find(t, key Value, absent Label, v *vacancy, onFloat, unknown Label) Addr {
	at, found := Var[Addr]("at"), NewLabel("found")
	Rarely(Not(hasTag(key, "tagShortString")), func() {
		n := Let("n", Int(key))
		If(Not(isSmall(key)), func() {
			When(isNumber(key), onFloat)
			Unless(tableShape(t).Is(dictionary), absent)
			Unless(Any(isTable(key), hasTag(key, "tagClosure")), unknown)
			Set(n, identityOf(key))
			When(n.Is(zero), unknown)
		})
		Unless(tableShape(t).Is(dictionary), absent)
		Set(at, probe(t, key, mix(n), absent, v))
		Goto(found)
	})
	Set(at, findName(t, key, scannedPlace, absent, v, unknown))
	found.Here()
	return at
}

func mix(n Int) Int {
	seeds := inState("hashSeeds")
	hash, factor := Let("mixed", n.Xor(At[Int](seeds))), At[Int](seeds.Slot(one))
	for range 2 {
		high := Let("high", hash.TimesHigh(factor))
		Set(hash, hash.Times(factor).Xor(high))
	}
	return hash
}

// positionOf is out of every list's range unless key is an integer.
func positionOf(key Value) Int { return intOf(key).Minus(one) }

// inList gives the address of a list's slot, by its position from 0.
func inList(t Value, position Int, outside Label) Addr {
	array := Let("array", tableArray(t))
	Unless(position.Below(lengthOf(array)), outside)
	return listSlot(array, position)
}

// wholeKey gives the small integer that a float equals.
func wholeKey(key Value, other Label) Value {
	f := Let("f", floatBits(key).AsFloat())
	n := Let("n", f.Truncate())
	Unless(n.ToFloat().Equals(f), other)
	whole := Let("whole", small(n))
	Unless(isSmall(whole), other)
	return whole
}

// rawGet gives the value for any key. It starts at the label that it is given, if the list has been tried.
func rawGet(t, key Value, outside, unknown Label) Value {
	v, got := Var[Value]("value"), NewLabel("got")
	give := func(found Value) {
		Set(v, found)
		Goto(got)
	}
	give(valueAt(inList(t, Let("position", positionOf(key)), outside)))
	outside.Here()
	absent := Aside("absent", func() { give(nilValue) })
	onFloat := Aside("float", func() { // key stays as it is, for a handler
		whole := wholeKey(key, unknown)
		give(valueAt(inList(t, Let("position", positionOf(whole)), Aside("beyond", func() {
			Unless(tableShape(t).Is(dictionary), absent)
			give(valueAt(probe(t, whole, mix(Int(whole)), absent, nil)))
		}))))
	})
	give(valueAt(find(t, key, absent, nil, onFloat, unknown)))
	got.Here()
	return v
}
