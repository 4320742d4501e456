package paths

import (
	"github.com/tenure/tenure/lua/internal/brief"
	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// The string functions that a parser calls for each token: see textcache.go in package vm.

func (c nativeCall) inTextCache(part string, offset Int) Ptr {
	c.expect(At[Int](inState("textCache")).IsNot(zero))
	return Let("entry", At[Ptr](inState("textCache")).Plus(OffsetOf("textCache."+part)).Plus(offset))
}

// substring takes those that are empty, one byte, recent or the whole string.
func substring(c nativeCall) {
	c.expect(c.count.Minus(N(2)).AtMost(one))
	s, from, n := c.argument(0), Let("from", positionOf(slot(c.args, 1))), Var[Int]("n")
	c.expect(isString(s))
	Set(n, lengthOf(s))
	If(c.count.Is(N(3)), func() { Set(n, intOf(slot(c.args, 2))) })
	empty := Aside("empty", func() { c.give(special(Const("specialEmpty"))) })
	Rarely(Not(All(from.Below(n), n.AtMost(lengthOf(s)))), func() { // as startOffset and endOffset
		c.expect(All(isSmall(slot(c.args, 1)), isSmall(small(n))))
		If(from.Plus(one).Less(zero), func() { Set(from, from.Plus(one).Plus(lengthOf(s))) })
		If(from.Less(zero), func() { Set(from, zero) })
		If(n.Less(zero), func() { Set(n, n.Plus(one).Plus(lengthOf(s))) })
		If(n.Greater(lengthOf(s)), func() { Set(n, lengthOf(s)) })
		Unless(from.Less(n), empty)
	})
	Set(n, n.Minus(from))
	Rarely(n.IsNot(one), func() { c.giveRecent(s, from, n) })
	letter := letterFor(Let("code", stringByte(s, from)))
	c.expect(Not(isNil(letter)))
	c.give(letter)
}

func (c nativeCall) giveRecent(s Value, from, n Int) {
	Rarely(n.Is(lengthOf(s)), func() { c.give(s) })
	c.expect(n.AtMost(N(brief.MaxExact)))
	text, head, tail, keyed := Let("text", s.At(Const("stringData")).Plus(from).Ptr()), Var[Int]("head"), Var[Int]("tail"), NewLabel("keyed")
	key := func(width int64, read func(Ptr) Int) func() {
		return func() {
			Set(head, read(text))
			Set(tail, read(text.Plus(n).Plus(N(-width))))
			Goto(keyed)
		}
	}
	Rarely(n.AtLeast(N(8)), key(8, At[Int]))
	Rarely(n.Below(N(4)), key(2, U16))
	key(4, U32)()
	keyed.Here()
	hash := Let("hash", head.Times(Bits(brief.HeadFactor)))
	Set(hash, hash.Plus(tail.Times(Bits(brief.TailFactor))).Shr(Const("recentStringShift")))
	entry := c.inTextCache("strings", hash.Times(Const("recentStringSize")))
	has := func(field string, x Int) Cond { return At[Int](entry.Plus(OffsetOf("recentString." + field))).Is(x) }
	c.expect(All(has("head", head), has("tail", tail), has("length", n)))
	c.give(At[Value](entry.Plus(OffsetOf("recentString.str"))))
}

// searchStart gives the offset from which find or match looks.
func (c nativeCall) searchStart() Int {
	i := Let("i", zero)
	If(c.count.IsNot(N(2)), func() {
		c.expect(c.count.Is(N(3)))
		Set(i, positionOf(slot(c.args, 2)))
	})
	return i
}

// sift goes on with none if the pattern's sieve shows that nothing matches from the offset i, and otherwise
// gives the position from 1 of a match of one byte.
func (c nativeCall) sift(i Int, none func()) Int {
	s, pattern := c.argument(0), c.argument(1)
	c.expect(All(isString(s), i.Below(lengthOf(s)), Not(isNil(pattern))))
	entry := c.inTextCache("sieves", Int(pattern).InWords().And(Const("sieveCount").Minus(one)).Times(Const("sieveSize")))
	in := func(field string) Ptr { return entry.Plus(OffsetOf("sieve." + field)) }
	c.expect(At[Value](in("pattern")).Is(pattern))
	end, found := Let("end", i.Plus(At[Int](in("reach")))), NewLabel("found")
	If(end.Above(lengthOf(s)), func() { Set(end, lengthOf(s)) })
	While(i.Below(end), func() {
		code := Let("code", stringByte(s, i))
		Set(i, i.Plus(one))
		When(At[Int](in("starts").Slot(code.Shr(N(6)))).Shr(code.And(N(63))).HasAny(one), found)
	})
	c.expect(Any(U8(in("isAnchored")).IsNot(zero), end.Is(lengthOf(s))))
	none()
	found.Here()
	c.expect(U8(in("isWhole")).IsNot(zero))
	return i
}

func findInString(c nativeCall) {
	pay := func() { burn(lengthOf(slot(c.args, 1)).InWords().Plus(Const("SearchCost")).Words()) }
	position := Let("position", small(c.sift(c.searchStart(), func() {
		pay()
		c.give(nilValue)
	})))
	pay()
	setSlot(slot(c.args, -1), position)
	setSlot(slot(c.args, 0), position)
	gave(c.args, N(2))
}

func matchInString(c nativeCall) {
	c.sift(c.searchStart(), func() {
		burn(Const("SearchCost").Words())
		c.give(nilValue)
	})
	Goto(c.other())
}

// replaceInString takes a call that has nothing to replace.
func replaceInString(c nativeCall) {
	c.expect(c.count.Is(N(3)))
	with := c.argument(2)
	c.expect(Any(hasTagIn(with, "tagLongString", "tagNative"), isTable(with)))
	c.sift(Let("i", zero), func() {
		burn(Const("SearchCost").Words())
		setSlot(slot(c.args, -1), slot(c.args, 0))
		setSlot(slot(c.args, 0), small(zero))
		gave(c.args, N(2))
	})
	Goto(c.other())
}
