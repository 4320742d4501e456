package vm

import (
	"encoding/binary"
	"strconv"
)

// IsText reports whether v is a string or a number.
func (s *State) IsText(v Value) bool { return s.Type(v)-TypeNumber <= TypeString-TypeNumber }

// stepConcat joins the values from the current instruction's first operand up to the top, from the
// right. After a metamethod it runs again, with one value fewer.
func (s stepper) stepConcat() {
	in := s.instruction(s.pc)
	if parts := s.values(s.register(in.b), int((s.top-s.register(in.b))/word)); len(parts) > 1 {
		if joined := s.Strings().joinShort(parts); joined != Nil {
			s.complete(joined)
			return
		}
	}
	for s.top > s.register(in.b)+word {
		a, b := s.load(s.top-2*word), s.load(s.top-word)
		if !s.IsText(a) || !s.IsText(b) {
			s.concatByHandler(a, b)
			return
		}
		n := 2
		for s.top-slots(n) > s.register(in.b) && s.IsText(s.load(s.top-slots(n+1))) {
			n++
		}
		s.Strings().Join(n)
	}
	s.complete(s.load(s.register(in.b)))
}

// joinShort is the common case: short strings and small integers that make a short string. It gives
// nil for any other. May collect.
func (s Strings) joinShort(parts []Value) Value {
	var room [2*maxShort + word]byte
	text := room[:0]
	for _, v := range parts {
		switch {
		case s.tagOf(v) == tagShortString:
			// Whole words are quicker to copy, and an object is padded to them.
			n := s.length(v)
			for i := 0; i < n; i += word {
				binary.NativeEndian.PutUint64(room[len(text)+i:], uint64(s.get(v, stringData+addr(i))))
			}
			text = text[:len(text)+n]
		case v.IsInt():
			text = strconv.AppendInt(text, v.Int(), 10)
		default:
			return Nil
		}
		if len(text) > maxShort {
			return Nil
		}
	}
	return s.shortString(text)
}

func (s *State) concatByHandler(a, b Value) {
	s.Proxies().unveilBoth(&a, &b)
	if handler := s.binaryHandler(EventConcat, a, b); handler != Nil {
		s.top -= 2 * word
		s.callHandler(thenConcat, handler, a, b)
		return
	}
	s.GopherOperandError(EventConcat, a, b)
	culprit := s.top - word*addr(1+b2i(!s.IsText(a)))
	s.Raise(s.messages().typeMessage(s.load(culprit), "concatenate", inRegister(uint8((culprit-s.base)/word))))
}

// Join replaces the top n values, which are strings or numbers, with their concatenation.
// May collect.
func (s Strings) Join(n int) {
	// Numbers are written once, one after another, and copied from there.
	var (
		digits  [128]byte
		lengths [8]uint8
	)
	numbers, count, total := digits[:0], 0, 0
	for i := range n {
		v := s.load(s.top - slots(n-i))
		if !s.IsString(v) && count < len(lengths) && len(numbers) < len(digits)-32 {
			before := len(numbers)
			numbers = append(numbers, s.AppendNumber(s.scratch[:0], v)...)
			lengths[count] = uint8(len(numbers) - before)
			count++
			continue
		}
		if !s.IsString(v) {
			v = s.FromNumber(v)
			s.storeInStack(s.top-slots(n-i), v)
		}
		total += s.length(v)
	}
	total += len(numbers)

	joined, dst := Nil, s.scratch[:]
	if total > maxShort {
		joined = s.longString(total)
		dst = s.Bytes(joined)
	}
	count = 0
	for _, v := range s.values(s.top-slots(n), n) {
		if s.IsString(v) {
			dst = dst[copy(dst, s.Bytes(v)):]
		} else {
			dst = dst[copy(dst, numbers[:lengths[count]]):]
			numbers, count = numbers[lengths[count]:], count+1
		}
	}
	if joined == Nil {
		joined = s.shortString(s.scratch[:total])
	}
	s.top -= slots(n - 1)
	s.storeInStack(s.top-word, joined)
}
