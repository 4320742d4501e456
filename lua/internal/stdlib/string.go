package stdlib

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/vm"
)

var stringFunctions = []function{
	intrinsic("byte", stringByte, vm.IntrinsicByte),
	intrinsic("sub", stringSub, vm.IntrinsicSub),
	intrinsic("len", stringLen, vm.IntrinsicLen),
	intrinsic("char", stringChar, vm.IntrinsicChar),
	plain("dump", stringDump),
	intrinsic("find", stringFind, vm.IntrinsicFind),
	plain("format", stringFormat),
	plain("gmatch", stringGmatch),
	intrinsic("gsub", stringGsub, vm.IntrinsicGsub),
	plain("lower", func(s *vm.State) vm.Results { return changeCase(s, 'A', unicode.ToLower) }),
	intrinsic("match", stringMatch, vm.IntrinsicMatch),
	plain("pack", stringPack),
	plain("packsize", stringPacksize),
	plain("rep", stringRep),
	plain("reverse", stringReverse),
	plain("unpack", stringUnpack),
	plain("upper", func(s *vm.State) vm.Results { return changeCase(s, 'a', unicode.ToUpper) }),
}

var stringMetamethods = []function{
	coercing(vm.EventAdd), coercing(vm.EventSub), coercing(vm.EventMul), coercing(vm.EventMod),
	coercing(vm.EventPow), coercing(vm.EventDiv), coercing(vm.EventIDiv), coercing(vm.EventUnm),
}

func pushString(s *vm.State) vm.Slot {
	library := pushLibrary(s, stringFunctions, 0)
	meta := pushLibrary(s, stringMetamethods, 1)
	setField(s, meta, "__index", s.Get(library))
	s.SetMetatable(s.Strings().New(""), s.Get(meta))
	return library
}

// coercing makes the metamethod that does arithmetic on strings that spell numbers.
func coercing(op vm.Event) function {
	return yieldable(op.String(), func(s *vm.State) vm.Results {
		if s.Top() == 1 && op == vm.EventUnm {
			s.Push(s.Get(1))
		}
		s.SetTop(2)
		x, xIsNumber := s.ToNumber(s.Get(1))
		y, yIsNumber := s.ToNumber(s.Get(2))
		if xIsNumber && yIsNumber {
			v, _ := s.Arith(op, x, y)
			return one(s, v)
		}
		s.Proxies().Unveil(2)
		handler := s.Metamethod(s.Get(2), op)
		if handler == vm.Nil || s.IsString(s.Get(2)) {
			s.GopherOperandError(op, s.Get(1), s.Get(2))
			s.Errorf("attempt to %s a '%s' with a '%s'", op.String()[2:], s.Type(s.Get(1)), s.Type(s.Get(2)))
		}
		s.Insert(1, handler)
		return s.CallThen(2, 1)
	}, everything, awaitsCall(0, 1))
}

// startOffset turns a position, which may count from the end, into an offset that is not negative.
// It is length+1 for any position that is past the end of the string.
func startOffset(position int64, length int) int {
	if position > 0 {
		return int(min(position-1, int64(length)+1))
	}
	if position == 0 {
		return 0
	}
	return int(max(int64(length)+position, 0))
}

// endOffset turns a last position into the offset after it, within the string.
func endOffset(position int64, length int) int {
	if position >= 0 {
		return int(min(position, int64(length)))
	}
	return int(max(int64(length)+position+1, 0))
}

func stringLen(s *vm.State) vm.Results { return one(s, vm.SmallInt(len(checkText(s, 1)))) }

func stringSub(s *vm.State) vm.Results {
	str, first, last := s.Get(1), s.Get(2).Int(), s.Get(3).Int()
	if s.IsString(str) && s.Get(2).IsInt() && s.Top() == 2 {
		last = -1
	} else if !s.IsString(str) || !s.Get(2).IsInt() || !s.Get(3).IsInt() {
		str, first, last = s.CheckString(1), s.CheckInt(2), s.OptInt(3, -1)
	}
	length := len(s.Bytes(str))
	lo, hi := startOffset(first, length), endOffset(last, length)
	return one(s, s.Strings().Substring(str, min(lo, hi), hi))
}

func stringByte(s *vm.State) vm.Results {
	length, first := len(checkText(s, 1)), s.OptInt(2, 1)
	lo, hi := startOffset(first, length), endOffset(s.OptInt(3, first), length)
	if lo >= hi {
		return 0
	}
	reserve(s, hi-lo, "string slice too long")
	s.Burn(hi - lo - 1) // a core gives one byte for nothing
	for _, c := range textAt(s, 1)[lo:hi] {
		s.Push(vm.SmallInt(int(c)))
	}
	return vm.Results(hi - lo)
}

func stringChar(s *vm.State) vm.Results {
	return one(s, s.Strings().Build(int(s.Top()), func(dst []byte) {
		for i := range dst {
			c := s.CheckInt(vm.Slot(i + 1))
			if uint64(c) > math.MaxUint8 {
				s.ArgError(vm.Slot(i+1), "value out of range")
			}
			dst[i] = byte(c)
		}
	}))
}

// changeCase flips the case of the 26 letters from first, or in compat mode changes any letter.
func changeCase(s *vm.State, first byte, change func(rune) rune) vm.Results {
	if s.Compat && slices.ContainsFunc(checkText(s, 1), func(c byte) bool { return c >= utf8.RuneSelf }) {
		return changeRunes(s, change)
	}
	return one(s, s.Strings().Build(len(checkText(s, 1)), func(dst []byte) {
		for piece := range slices.Chunk(textAt(s, 1), pieceSize) {
			s.Burn(len(piece) / 8)
			for i, c := range piece {
				if c-first < 26 {
					c ^= 'a' - 'A'
				}
				dst[i] = c
			}
			dst = dst[len(piece):]
		}
	}))
}

// changeRunes keeps the bytes that are not UTF-8.
func changeRunes(s *vm.State, change func(rune) rune) vm.Results {
	var b vm.Buffer
	b.Init(s)
	for at := 0; at < len(textAt(s, 1)); s.Burn(1) {
		r, size := utf8.DecodeRune(textAt(s, 1)[at:])
		if changed := change(r); changed != r {
			b.Advance(utf8.EncodeRune(b.Room(utf8.UTFMax), changed))
		} else {
			b.AddSubstring(s.Get(1), at, at+size)
		}
		at += size
	}
	b.Finish()
	return 1
}

func stringReverse(s *vm.State) vm.Results {
	return one(s, s.Strings().Build(len(checkText(s, 1)), func(dst []byte) {
		for piece := range slices.Chunk(textAt(s, 1), pieceSize) {
			s.Burn(len(piece) / 8)
			for i, c := range piece {
				dst[len(dst)-1-i] = c
			}
			dst = dst[:len(dst)-len(piece)]
		}
	}))
}

// maxRepetition is the longest result of string.rep, as in C Lua.
const maxRepetition = math.MaxInt32

func stringRep(s *vm.State) vm.Results {
	length, count, gap := len(checkText(s, 1)), s.CheckInt(2), 0
	if keepArguments(s, 2); s.Get(3) != vm.Nil {
		gap = len(checkText(s, 3))
	}
	period := length + gap
	if count <= 0 || period == 0 {
		return one(s, s.Strings().New(""))
	}
	if int64(period) > maxRepetition/count {
		s.Errorf("resulting string too large")
	}
	return one(s, s.Strings().Build(period*int(count)-gap, func(dst []byte) {
		if copy(dst, textAt(s, 1)); gap > 0 {
			copy(dst[length:], textAt(s, 3))
		}
		for done, whole := period, period; done < len(dst); {
			s.BurnBytes(whole)
			if done += copy(dst[done:], dst[:whole]); done <= pieceSize {
				whole = done
			}
		}
	}))
}

func stringDump(s *vm.State) vm.Results {
	strip := vm.Truthy(s.Get(2))
	if !s.IsLuaFunction(s.Check(1, vm.TypeFunction)) {
		s.Errorf("unable to dump given function")
	}
	var b vm.Buffer
	b.Init(s)
	s.Dump(1, strip, &b)
	s.Burn(b.Len() / 8)
	b.Finish()
	return 1
}
