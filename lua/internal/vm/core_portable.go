//go:build !amd64 || purego

package vm

import (
	"math"
	"unsafe"

	"github.com/tenure/tenure/raw"
)

// The loop below calls nothing, so that its variables stay in registers. It is so large that only
// the smallest functions inline into it, and a test checks that these do.

const boxSize = boxValue + word

type registers = [256]Value

func instructionAt(pc unsafe.Pointer) *instruction { return (*instruction)(pc) }
func constantAt(pc unsafe.Pointer) Value           { return *(*Value)(unsafe.Add(pc, word)) }
func bothInts(a, b Value) bool                     { return a&b >= raw.IntTag }
func isFloat(v Value) bool                         { return v-raw.NumberBias < raw.IntTag-raw.NumberBias }
func floatIn(v Value) float64                      { return math.Float64frombits(uint64(v - raw.NumberBias)) }

// isNarrow reports whether the product of two small integers is sure to fit in 64 bits.
func isNarrow(a, b Value) bool { return (a+raw.NumberBias+1<<31)|(b+raw.NumberBias+1<<31) < 1<<32 }

func (m memory) hasTag(v Value, t tag) bool {
	return v < raw.FirstImmediate && *(*tag)(unsafe.Add(m.origin, v+headerTag)) == t
}

func (m memory) isTable(v Value) bool {
	return v < raw.FirstImmediate && *(*tag)(unsafe.Add(m.origin, v+headerTag)) >= tagFrozenTable
}

// runCore is the core in Go. If results is not negative, it first returns that many values from the
// native function in the top frame.
func runCore(s *State, results int) coreExit {
	if results >= 0 {
		s.leave(results)
	}
	var (
		m    = s.memory
		pc   = unsafe.Add(m.origin, s.pc)
		r    = (*registers)(unsafe.Add(m.origin, s.base))
		exit = toStep

		// The operands of the shared endings below.
		x, y    Value
		f, g    float64
		outcome bool
	)
	for {
		in := instructionAt(pc)
		switch in.op {
		case opMove:
			r[in.a] = r[in.b]
		case opLoadK:
			r[in.a], pc = constantAt(pc), unsafe.Add(pc, word)
		case opLoadNil:
			if in.b != 1 {
				goto stop
			}
			r[in.a] = Nil
		case opGetCell:
			if x = r[in.b]; !m.hasTag(x, tagCell) {
				goto stop
			}
			r[in.a] = *m.at(x + cellValue)
		case opSetCell:
			if x = r[in.a]; !m.hasTag(x, tagCell) {
				goto stop
			}
			x, y = x+cellValue, r[in.b]
			goto store
		case opGetUp:
			x = *(*Value)(unsafe.Add(unsafe.Pointer(r), -word))
			r[in.a] = *m.at(*m.at(x + closureCells + addr(in.b)*word) + cellValue)
		case opSetUp:
			x = *(*Value)(unsafe.Add(unsafe.Pointer(r), -word))
			x, y = *m.at(x + closureCells + addr(in.a)*word)+cellValue, r[in.b]
			goto store

		case opGetUpField:
			x = *(*Value)(unsafe.Add(unsafe.Pointer(r), -word))
			x = *m.at(*m.at(x + closureCells + addr(in.b)*word) + cellValue)
			goto getField
		case opSelf:
			x = r[in.b]
			r[in.a+1] = x
			goto getField
		case opGetField:
			x = r[in.b]
			goto getField
		case opSetField:
			c := (*site)(pc)
			if x = r[in.a]; !m.hasTag(x, tagTable) {
				goto stop
			}
			at := c.places[0]
			if shape := *m.at(x + tableShape); shape == c.second {
				at = c.places[1]
			} else if shape != c.first {
				goto stop
			}
			meta := *m.at(x + tableMeta)
			x, y = *m.at(x + tableFields)+addr(at)*word, r[in.b]
			if at == 0 || *m.at(x) == Nil && meta != Nil && *m.at(*m.at(meta + tableShape) + shapeLacks)&(1<<EventNewIndex) == 0 {
				goto stop
			}
			pc = unsafe.Add(pc, storeSiteSize-word)
			goto store

		case opGetIndex, opGetInt:
			position := r[in.c] + raw.NumberBias - 1
			if in.op == opGetInt {
				position = Value(in.d - 1)
			}
			if x = r[in.b]; !m.isTable(x) {
				goto stop
			}
			array := *m.at(x + tableArray)
			if position >= Value(m.length(array)) {
				goto stop
			}
			if y = *m.at(array + slotsData + position*word); y == Nil && *m.at(x + tableMeta) != Nil {
				goto stop
			}
			r[in.a] = y
		case opSetIndex, opSetIndexK:
			if x = r[in.a]; !m.hasTag(x, tagTable) {
				goto stop
			}
			array, position := *m.at(x + tableArray), r[in.b]+raw.NumberBias-1
			if position >= Value(m.length(array)) {
				goto stop
			}
			if list := array + slotsData; *m.at(list + position*word) == Nil {
				if *m.at(x + tableMeta) != Nil {
					goto stop
				}
				if position > 0 && *m.at(list + position*word - word) == Nil && m.length(array) <= smallList { // see fillAfterGap
					if array == x || position > *m.at(array + vectorHint) || m.length(array) == defaultSlots && *m.at(x + tableShape) != dictionary {
						goto stop
					}
				}
			}
			if x, y = array+slotsData+position*word, r[in.c]; in.op == opSetIndexK {
				y, pc = constantAt(pc), unsafe.Add(pc, word)
			}
			goto store

		case opAdd:
			if x, y = r[in.b], r[in.c]; !bothInts(x&y, x+y+raw.NumberBias) {
				goto floats
			}
			r[in.a] = x + y + raw.NumberBias
		case opAddK:
			if x, y = r[in.b], constantAt(pc); !bothInts(x&y, x+y+raw.NumberBias) {
				goto floats
			}
			r[in.a], pc = x+y+raw.NumberBias, unsafe.Add(pc, word)
		case opSub:
			if x, y = r[in.b], r[in.c]; !bothInts(x&y, x-y-raw.NumberBias) {
				goto floats
			}
			r[in.a] = x - y - raw.NumberBias
		case opSubK:
			if x, y = r[in.b], constantAt(pc); !bothInts(x&y, x-y-raw.NumberBias) {
				goto floats
			}
			r[in.a], pc = x-y-raw.NumberBias, unsafe.Add(pc, word)
		case opMul:
			x, y = r[in.b], r[in.c]
			product := (x+raw.NumberBias)*(y+raw.NumberBias) - raw.NumberBias
			if !bothInts(x&y, product) || s.Compat && !isNarrow(x, y) {
				goto floats
			}
			r[in.a] = product
		case opMulK:
			x, y = r[in.b], constantAt(pc)
			product := (x+raw.NumberBias)*(y+raw.NumberBias) - raw.NumberBias
			if !bothInts(x&y, product) || s.Compat && !isNarrow(x, y) {
				goto floats
			}
			r[in.a], pc = product, unsafe.Add(pc, word)
		case opDiv:
			x, y = r[in.b], r[in.c]
			goto floats
		case opDivK:
			x, y = r[in.b], constantAt(pc)
			goto floats
		case opMod, opIDiv, opBAnd, opBOr, opBXor, opShl, opShr:
			x, y = r[in.b], r[in.c]
			goto integers
		case opModK, opIDivK, opBAndK, opBOrK, opBXorK, opShlK, opShrK:
			x, y = r[in.b], constantAt(pc)
			goto integers
		case opLen:
			if x = r[in.b]; !m.hasTag(x, tagShortString) && !m.hasTag(x, tagLongString) {
				goto stop
			}
			r[in.a] = Value(m.length(x)) - raw.NumberBias
		case opNot:
			r[in.a] = Bool(r[in.b] <= False)

		case opJump:
			goto jump
		case opIfTrue:
			if r[in.a] > False {
				goto jump
			}
		case opIfFalse:
			if r[in.a] <= False {
				goto jump
			}
		case opIfSame, opIfNotSame:
			outcome = r[in.a] == constantAt(pc)
			goto branch
		case opIfEq, opIfNotEq:
			x, y = r[in.a], r[in.b]
			if outcome = x == y; !bothInts(x, y) && (x >= raw.NumberBias || !outcome && !m.hasTag(x, tagShortString) && x > True) {
				goto stop
			}
			goto branch
		case opIfEqK, opIfNotEqK:
			if x, y = r[in.a], constantAt(pc); !bothInts(x, y) {
				goto stop
			}
			outcome = x == y
			goto branch
		case opIfLt, opIfNotLt:
			x, y = r[in.a], r[in.b]
			goto less
		case opIfLtK, opIfNotLtK:
			x, y = r[in.a], constantAt(pc)
			goto less
		case opIfGtK, opIfNotGtK:
			x, y = constantAt(pc), r[in.a]
			goto less
		case opIfLe, opIfNotLe:
			x, y = r[in.a], r[in.b]
			goto lessOrEqual
		case opIfLeK, opIfNotLeK:
			x, y = r[in.a], constantAt(pc)
			goto lessOrEqual
		case opIfGeK, opIfNotGeK:
			x, y = constantAt(pc), r[in.a]
			goto lessOrEqual

		case opForPrep:
			x, y = r[in.a], r[in.a+1]
			if !bothInts(x&y, r[in.a+2]) || r[in.a+2].Int() <= 0 {
				goto stop
			}
			if r[in.a+3] = x; x > y {
				goto jump
			}
		case opForLoop:
			x, y = r[in.a], r[in.a+1]
			step := r[in.a+2]
			if !bothInts(x&y, step) {
				goto stop
			}
			if x += step + raw.NumberBias; step.Int() >= 0 && int64(x) <= int64(y) || step.Int() < 0 && int64(x) >= int64(y) {
				r[in.a], r[in.a+3] = x, x
				goto jump
			}
		case opIterLoop:
			if x = r[in.a+4]; x != Nil {
				r[in.a+2] = x
				goto jump
			}
		case opClose:
			if m.record(s.frame).flags&hasToClose != 0 {
				goto stop
			}

		case opCall:
			base, code := s.base+addr(in.d), Nil
			reach := base + addr(in.b)*word + NativeSlots*word
			if x = r[in.a]; m.hasTag(x, tagClosure) {
				code = *m.at(x + closureCode)
				reach = base + addr(*m.u32(code + codeFrame))
				if in.b <= *m.u8(code + codeParams) || *m.u8(code + codeVararg) != 0 {
					goto stop
				}
			} else if !m.hasTag(x, tagNative) {
				goto stop
			}
			if reach > s.limit || s.frame >= s.frameLimit {
				goto stop
			}
			s.frame += frameSize
			*m.record(s.frame) = frame{returnPC: addr(uintptr(pc)-uintptr(m.origin)) + word, delta: uint32(in.d), want: in.c}
			s.base, r = base, (*registers)(unsafe.Add(m.origin, base))
			if code == Nil {
				s.top, exit = base+addr(in.b-1)*word, toNative
				goto stop
			}
			pc = unsafe.Add(m.origin, code+codeStream)
			if s.fuel -= int64(m.length(code)) * word; s.fuel < 0 {
				goto stop
			}
			continue
		case opReturn0, opReturn1:
			record := m.record(s.frame)
			if record.then != thenLua || record.flags != 0 || record.want-1 > 1 {
				goto stop
			}
			if x = Nil; in.op == opReturn1 {
				x = r[in.a]
			}
			*m.at(s.base - word) = x
			s.base, s.frame = s.base-addr(record.delta), s.frame-frameSize
			pc, r = unsafe.Add(m.origin, record.returnPC), (*registers)(unsafe.Add(m.origin, s.base))
			continue
		default:
			goto stop
		}
		pc = unsafe.Add(pc, word)
		continue

	getField: // from x
		{
			c := (*site)(pc)
			if !m.isTable(x) {
				goto stop
			}
			at := c.places[0]
			if shape := *m.at(x + tableShape); shape != c.first {
				if at = c.places[1]; shape != c.second {
					if at = c.places[2]; shape != c.third {
						goto stop
					}
				}
			}
			if y = Nil; at != 0 {
				y = *m.at(*m.at(x + tableFields) + addr(at)*word)
			}
			if meta := *m.at(x + tableMeta); y == Nil && meta != Nil {
				indexAt := *m.at(*m.at(meta + tableShape) + shapeIndexAt)
				if indexAt == 0 {
					goto stop
				}
				if x = *m.at(*m.at(meta + tableFields) + indexAt*word); !m.isTable(x) || *m.at(x + tableShape) != c.holder {
					goto stop
				}
				if c.places[3] != 0 {
					y = *m.at(*m.at(x + tableFields) + addr(c.places[3])*word)
				}
				if y == Nil && *m.at(x + tableMeta) != Nil {
					goto stop
				}
			}
			r[in.a], pc = y, unsafe.Add(pc, loadSiteSize)
			continue
		}

	store: // y at x
		*m.at(x) = y
		if y-raw.FirstRef < s.storeSpan && x-s.nurseryStart >= s.nurserySpan {
			if y >= s.youngEnd {
				*s.log -= logEntry
			}
			if y < s.youngEnd || *s.log < 0 {
				*s.cards.u8(x >> cardShift), *s.decks.u8(x >> deckShift) = dirtyCard, dirtyCard
			} else {
				*(*[2]Value)(unsafe.Add(unsafe.Pointer(s.log), *s.log+word)) = [2]Value{x, y}
			}
		}
		pc = unsafe.Add(pc, word)
		continue

	floats: // x and y, for the arithmetic of the instruction
		if f, g = floatIn(x), floatIn(y); !isFloat(x) || !isFloat(y) {
			if x < raw.NumberBias || y < raw.NumberBias || bothInts(x, y) && in.op != opDiv && in.op != opDivK {
				goto integers
			}
			if x.IsInt() {
				f = float64(x.Int())
			}
			if y.IsInt() {
				g = float64(y.Int())
			}
		}
		switch in.op {
		case opAdd, opAddK:
			f += g
		case opSub, opSubK:
			f -= g
		case opMul, opMulK:
			f *= g
		default:
			f /= g
		}
		if r[in.a], pc = computed(f), unsafe.Add(pc, word); in.op >= opAddK {
			pc = unsafe.Add(pc, word)
		}
		continue

	integers: // x and y, small or boxed, for the arithmetic of the instruction
		if s.Compat && (!bothInts(x, y) || in.op <= opMul || in.op >= opAddK && in.op <= opMulK) { // it may have to round
			goto stop
		}
		if x >= raw.IntTag {
			x += raw.NumberBias
		} else if m.hasTag(x, tagBox) {
			x = *m.at(x + boxValue)
		} else {
			goto stop
		}
		if y >= raw.IntTag {
			y += raw.NumberBias
		} else if m.hasTag(y, tagBox) {
			y = *m.at(y + boxValue)
		} else {
			goto stop
		}
		switch in.op {
		case opAdd, opAddK:
			x += y
		case opSub, opSubK:
			x -= y
		case opMul, opMulK:
			x *= y
		case opBAnd, opBAndK:
			x &= y
		case opBOr, opBOrK:
			x |= y
		case opBXor, opBXorK:
			x ^= y
		default:
			if int64(y) <= 0 {
				goto stop
			}
			switch in.op {
			case opShl, opShlK:
				x <<= y
			case opShr, opShrK:
				x >>= y
			case opMod, opModK:
				if x = Value(int64(x) % int64(y)); int64(x) < 0 {
					x += y
				}
			case opIDiv, opIDivK:
				if int64(x) < 0 {
					goto stop
				}
				x /= y
			default:
				goto stop
			}
		}
		if y = x - raw.NumberBias; y < raw.IntTag {
			if y = *s.here; y+boxSize > *s.end {
				goto stop
			}
			*s.here, *m.at(y), *m.at(y + boxValue) = y+boxSize, s.headers.box, x
		}
		if r[in.a], pc = y, unsafe.Add(pc, word); in.op >= opAddK {
			pc = unsafe.Add(pc, word)
		}
		continue

	less:
		if outcome = x < y; !bothInts(x, y) {
			if outcome = floatIn(x) < floatIn(y); !isFloat(x) || !isFloat(y) {
				goto stop
			}
		}
		goto branch

	lessOrEqual:
		if outcome = x <= y; !bothInts(x, y) {
			if outcome = floatIn(x) <= floatIn(y); !isFloat(x) || !isFloat(y) {
				goto stop
			}
		}

	branch:
		if outcome != (in.c != 0) {
			if pc = unsafe.Add(pc, word); in.op >= opIfSame {
				pc = unsafe.Add(pc, word)
			}
			continue
		}

	jump:
		pc = unsafe.Add(pc, word+int(in.d))
		if s.fuel += int64(in.d); s.fuel < 0 {
			goto stop
		}
	}
stop:
	s.pc = addr(uintptr(pc) - uintptr(m.origin))
	return exit
}
