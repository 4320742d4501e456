package stdlib

import (
	"github.com/tenure/tenure/lua/internal/utf8x"
	"github.com/tenure/tenure/lua/internal/vm"
)

var utf8Functions = []function{
	plain("char", utf8Char),
	plain("codepoint", utf8Codepoint),
	plain("len", utf8Len),
	plain("offset", utf8Offset),
}

var (
	codesNative       = vm.Builtin(vm.Native{Call: utf8Codes})
	strictCodesNative = vm.Builtin(vm.Native{Call: func(s *vm.State) vm.Results { return codesStep(s, false) }})
	laxCodesNative    = vm.Builtin(vm.Native{Call: func(s *vm.State) vm.Results { return codesStep(s, true) }})
)

const invalidUTF8 = "invalid UTF-8 code"

func pushUTF8(s *vm.State) vm.Slot {
	library := pushLibrary(s, utf8Functions, 2)
	s.Push(s.NewFunction(strictCodesNative, 0))
	s.Push(s.NewFunction(laxCodesNative, 0))
	setField(s, library, "codes", s.NewFunction(codesNative, 2))
	setField(s, library, "charpattern", s.Strings().New("[\x00-\x7F\xC2-\xFD][\x80-\xBF]*"))
	return library
}

// optPosition gives an argument as a position from the start, which may be outside the string.
func optPosition(s *vm.State, i vm.Slot, otherwise, length int) int {
	position := s.OptInt(i, int64(otherwise))
	if position < 0 {
		return endOffset(position, length)
	}
	return int(min(position, int64(length)+2))
}

func continuesAt(text []byte, at int) bool { return at < len(text) && utf8x.IsContinuation(text[at]) }

func utf8Char(s *vm.State) vm.Results {
	last := s.Top()
	var b vm.Buffer
	b.Init(s)
	for i := vm.Slot(1); i <= last; i++ {
		r := s.CheckInt(i)
		if uint64(r) > utf8x.MaxRune {
			s.ArgError(i, "value out of range")
		}
		s.Burn(1)
		var room [utf8x.MaxSize]byte
		b.Add(utf8x.Append(room[:0], rune(r)))
	}
	b.Finish()
	return 1
}

func utf8Codepoint(s *vm.State) vm.Results {
	length := len(checkText(s, 1))
	first := optPosition(s, 2, 1, length)
	last, lax, top := optPosition(s, 3, first, length), vm.Truthy(s.Get(4)), s.Top()
	switch {
	case first < 1:
		s.ArgError(2, "out of bounds")
	case last > length:
		s.ArgError(3, "out of bounds")
	case first > last:
		return 0
	}
	reserve(s, last-first+1, "string slice too long")
	s.Burn(last - first + 1)
	for text, at := textAt(s, 1), first-1; at < last; {
		r, size := utf8x.Decode(text[at:], lax)
		if size == 0 {
			s.Errorf(invalidUTF8)
		}
		s.Push(vm.SmallInt(int(r)))
		at += size
	}
	return above(s, top)
}

func utf8Len(s *vm.State) vm.Results {
	text := checkText(s, 1)
	at, last, lax := optPosition(s, 2, 1, len(text))-1, optPosition(s, 3, -1, len(text)), vm.Truthy(s.Get(4))
	if at < 0 || at > len(text) {
		s.ArgError(2, "initial position out of bounds")
	}
	if last > len(text) {
		s.ArgError(3, "final position out of bounds")
	}
	total := 0
	for at < last {
		to := min(at+pieceSize, last)
		count, stop := utf8x.Count(text, at, to, lax)
		if s.Burn((stop - at) / 4); stop < to {
			s.Push(vm.Nil)
			s.Push(vm.SmallInt(stop + 1))
			return 2
		}
		total, at = total+count, stop
	}
	return one(s, vm.SmallInt(total))
}

func utf8Offset(s *vm.State) vm.Results {
	text, n, start := checkText(s, 1), s.CheckInt(2), 1
	if n < 0 {
		start = len(text) + 1
	}
	at := optPosition(s, 3, start, len(text)) - 1
	switch {
	case at < 0 || at > len(text):
		s.ArgError(3, "position out of bounds")
	case n == 0:
		return one(s, vm.SmallInt(skipContinuations(s, text, at, -1)+1))
	case continuesAt(text, at):
		s.Errorf("initial position is a continuation byte")
	case n > 0:
		n--
	}
	for ; n > 0 && at < len(text); n-- {
		at = skipContinuations(s, text, at+1, 1)
	}
	for ; n < 0 && at > 0; n++ {
		at = skipContinuations(s, text, at-1, -1)
	}
	if n != 0 {
		return one(s, vm.Nil)
	}
	return one(s, vm.SmallInt(at+1))
}

// skipContinuations moves in a direction to the start of a character, or to an end of the text.
func skipContinuations(s *vm.State, text []byte, at, direction int) int {
	for s.Burn(1); at+direction >= 0 && continuesAt(text, at); at += direction {
		s.Burn(1)
	}
	return at
}

func utf8Codes(s *vm.State) vm.Results {
	if continuesAt(checkText(s, 1), 0) {
		s.ArgError(1, invalidUTF8)
	}
	if vm.Truthy(s.Get(2)) {
		return iterate(s, s.Upvalue(2), vm.SmallInt(0))
	}
	return iterate(s, s.Upvalue(1), vm.SmallInt(0))
}

func codesStep(s *vm.State, lax bool) vm.Results {
	text := checkText(s, 1)
	previous, _ := s.ToInt(s.Get(2))
	if uint64(previous) >= uint64(len(text)) {
		return 0
	}
	at := skipContinuations(s, text, int(previous), 1)
	if at == len(text) {
		return 0
	}
	r, size := utf8x.Decode(text[at:], lax)
	if size == 0 || continuesAt(text, at+size) {
		s.Errorf(invalidUTF8)
	}
	s.Push(vm.SmallInt(at + 1))
	s.Push(vm.SmallInt(int(r)))
	return 2
}
