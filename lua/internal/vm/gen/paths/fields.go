package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Fields with constant names, through their inline caches: see site in caches.go.

// cacheEntry is a fact that a site has learned: a shape, and the key's place in it.
type cacheEntry struct {
	shape Value
	place Int
}

func inSite(field string) Ptr { return PC.Plus(OffsetOf("site." + field)) }

func entryOfSite(field string, i int64) cacheEntry {
	return cacheEntry{At[Value](inSite(field)), U8(inSite("places").Plus(N(i)))}
}

var (
	siteKey       = At[Value](inSite("key"))
	isMegamorphic = U8(inSite("state")).Is(Const("megamorphic"))
	receivers     = []cacheEntry{entryOfSite("first", 0), entryOfSite("second", 1), entryOfSite("third", 2)}
	holder        = entryOfSite("holder", 3)
)

func (e cacheEntry) try(shape Value, place Int, placed Label) {
	Set(place, e.place)
	When(shape.Is(e.shape), placed)
}

func getField(in instruction) { in.loadOwnField(Let("receiver", registerB)) }

func getUpField(in instruction) { in.loadOwnField(Let("receiver", cellValue(upvalueCell(operandB)))) }

// loadOwnField completes a load that the site's first entry answers.
func (in instruction) loadOwnField(t Value) {
	general := Aside("lookUp", func() { in.lookUp(t) })
	unset := Aside("unset", func() {
		Unless(isNil(tableMeta(t)), general)
		in.result(nilValue)
	})
	Unless(All(isTable(t), receivers[0].shape.Is(tableShape(t))), general)
	place := Let("place", receivers[0].place)
	When(place.Is(zero), unset)
	v := Let("value", fieldValue(t, place))
	When(isNil(v), unset)
	in.result(v)
}

// self expects the method one link away, in the holder.
func self(in instruction) {
	receiver := Let("receiver", registerB)
	setSlot(register(operandA.Plus(one)), receiver)
	general := Aside("lookUp", func() { in.lookUp(receiver) })
	t, place := Var[Value]("t"), Var[Int]("place")
	inherited, placed := NewLabel("inherited"), NewLabel("placed")
	Rarely(Not(isTable(receiver)), func() {
		Unless(All(isString(receiver), receivers[0].shape.Is(Value(Const("stringReceiver")))), general)
		Set(t, stringMetatable())
		Goto(inherited)
	})
	Unless(receivers[0].shape.Is(tableShape(receiver)), general)
	Rarely(receivers[0].place.IsNot(zero), func() {
		Set(t, receiver)
		Set(place, receivers[0].place)
		Goto(placed)
	})
	Set(t, tableMeta(receiver))
	inherited.Here()
	Set(place, shapeIndexAt(tableShape(t)))
	When(place.Is(zero), general)
	Set(t, fieldValue(t, place))
	Unless(All(isTable(t), holder.shape.Is(tableShape(t))), general)
	Set(place, holder.place)
	When(place.Is(zero), general)
	placed.Here()
	method := Let("method", fieldValue(t, place))
	When(isNil(method), general)
	in.result(method)
}

// lookUp completes a load from any value. The sites that load are all of one size.
func (in instruction) lookUp(t Value) {
	in.follower = nil
	Shared("lookUp", Params{&t}, func() {
		Rarely(Not(isTable(t)), func() { in.lookUpByTag(t) })
		c := in.newChain(t, Once("nothing", func() { in.result(nilValue) }))
		shape := Let("shape", tableShape(t))
		for _, e := range receivers {
			e.try(shape, c.place, c.placed)
		}
		When(shape.Is(dictionary), c.inDictionary)
		require(isMegamorphic)
		Goto(c.inCache)
	})
}

// lookUpByTag is for a string or a userdata, where step must decide what finding nothing means.
func (in instruction) lookUpByTag(t Value) {
	Shared("lookUpByTag", Params{&t}, func() {
		c := in.newChain(t, stop())
		kind := Let("kind", Value(Const("stringReceiver")))
		Set(c.meta, stringMetatable())
		Rarely(Not(isString(t)), func() {
			require(hasTag(t, "tagUserdata"))
			Set(kind, Value(Const("userdataReceiver")))
			Set(c.meta, tableMeta(t))
		})
		for _, e := range receivers {
			When(kind.Is(e.shape), c.inMetatable)
		}
		require(isMegamorphic)
		Goto(c.inMetatable)
	})
}

// chain is the ways into a search along __index from the table t, which it changes.
type chain struct {
	inCache, inDictionary Label
	placed                Label // with place set
	inMetatable           Label // with meta set
	place                 Int
	meta                  Value
}

// newChain records the search. It stops after freeLinks, so that step reports a cycle.
func (in instruction) newChain(t Value, nothing Label) chain {
	c := chain{
		NewLabel("inCache"), NewLabel("inDictionary"), NewLabel("placed"), NewLabel("inMetatable"), Var[Int]("place"), Var[Value]("meta"),
	}
	links, inherit := Let("links", Const("freeLinks")), NewLabel("inherit")
	load := func(at Addr) {
		v := Let("value", valueAt(at))
		When(isNil(v), inherit)
		in.result(v)
	}
	c.inDictionary.Aside(func() {
		key := Let("key", siteKey)
		load(probe(t, key, stringHash(key), inherit, nil))
	})
	c.inCache.Aside(func() {
		Set(c.place, scannedPlace(Let("shape", tableShape(t)), Let("key", siteKey), stop()))
		c.placed.Here()
		When(c.place.Is(zero), inherit)
		load(fieldSlot(t, c.place))
	})
	inherit.Aside(func() {
		Set(c.meta, tableMeta(t))
		c.inMetatable.Here()
		When(isNil(c.meta), nothing)
		Set(links, links.Minus(one))
		When(links.Is(zero), stop())
		index := indexOf(c.meta, nothing)
		Rarely(Not(isTable(index)), func() { indexHandler(index, t, siteKey) })
		Set(t, index)
		shape := Let("shape", tableShape(t))
		holder.try(shape, c.place, c.placed)
		When(shape.Is(dictionary), c.inDictionary)
		Goto(c.inCache)
	})
	return c
}

// indexOf gives a metatable's __index.
func indexOf(meta Value, none Label) Value {
	index, found := Var[Value]("index"), NewLabel("found")
	place := Let("place", shapeIndexAt(tableShape(meta)))
	Rarely(place.Is(zero), func() {
		Unless(tableShape(meta).Is(dictionary), none)
		name := Let("name", eventKey(Const("EventIndex")))
		Set(index, valueAt(probe(meta, name, stringHash(name), none, nil)))
		Goto(found)
	})
	Set(index, fieldValue(meta, place))
	found.Here()
	return index
}

func setField(in instruction) { in.storeOwnField(Let("t", registerA)) }

func setUpField(in instruction) { in.storeOwnField(Let("t", cellValue(upvalueCell(operandA)))) }

// storeOwnField completes a store that the site's first entry answers. A storing site learns only shapes that
// have the key, or (for a table that refused it) the place 0.
func (in instruction) storeOwnField(t Value) {
	require(isMutableTable(t))
	shape := Let("shape", tableShape(t))
	Rarely(shape.IsNot(receivers[0].shape), func() { in.assign(t, shape) })
	handler := Aside("handler", func() { newIndexHandler(t, siteKey, registerB) })
	place := Let("place", receivers[0].place)
	When(place.Is(zero), handler)
	at := Let("at", fieldSlot(t, place))
	Rarely(isNil(valueAt(at)), func() { Unless(lacks(t, "EventNewIndex"), handler) })
	in.storeAndGoOn(at, registerB)
}

// assign stores into a table whose shape is not the site's first. The sites that store are all of one size.
func (in instruction) assign(t, shape Value) {
	in.follower = nil
	Shared("assign", Params{&t, &shape}, func() {
		place, child, at := Var[Int]("place"), Var[Value]("child"), Var[Addr]("at")
		placed, add, unset := NewLabel("placed"), NewLabel("add"), NewLabel("unset")
		tryAdding := func(e cacheEntry) {
			Set(child, e.shape)
			Set(place, e.place)
			When(All(shapeParent(child).Is(shape), shapeLast(child).Is(place)), add)
		}
		tryAdding(receivers[0])
		for _, e := range receivers[1:] {
			e.try(shape, place, placed)
		}
		for _, e := range receivers[1:] {
			tryAdding(e)
		}
		key, ready := Let("key", siteKey), NewLabel("ready")
		Rarely(shape.Is(dictionary), func() {
			Set(at, probe(t, key, stringHash(key), stop(), nil))
			Unless(isNil(valueAt(at)), ready)
			requireFreeRefill()
			Goto(unset)
		})
		require(isMegamorphic)
		Set(place, scannedPlace(shape, key, stop()))
		Rarely(place.Is(zero), func() {
			require(lacks(t, "EventNewIndex"))
			in.takeShape(t, transition(shape, key), registerB)
		})
		placed.Here()
		When(place.Is(zero), stop())
		Set(at, fieldSlot(t, place))
		Rarely(isNil(valueAt(at)), func() {
			unset.Here()
			require(lacks(t, "EventNewIndex"))
		})
		ready.Here()
		in.storeAndGoOn(at, registerB)

		add.Here()
		in.addField(t, child, place)
	})
}

// addField gives a table the child of its shape.
func (in instruction) addField(t, child Value, place Int) {
	require(lacks(t, "EventNewIndex"))
	Rarely(place.AtLeast(lengthOf(tableFields(t)).Plus(Const("firstField"))), func() {
		Rarely(Not(hasSlotsForFields(t)), func() { in.takeShape(t, child, registerB) })
		store(t.At(Const("tableFields")), t)
	})
	store(t.At(Const("tableShape")), child)
	in.storeAndGoOn(Let("at", fieldSlot(t, place)), registerB)
}
