package stdlib

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/cformat"
	"github.com/tenure/tenure/lua/internal/vm"
)

func stringFormat(s *vm.State) vm.Results {
	s.CheckString(1)
	arg, last := vm.Slot(1), s.Top()
	var b vm.Buffer
	b.Init(s)
	for at := 0; ; {
		format := textAt(s, 1)
		n := bytes.IndexByte(format[at:], '%')
		if n < 0 {
			b.AddSubstring(s.Get(1), at, len(format))
			b.Finish()
			return 1
		}
		s.Burn(4)
		rest := format[at+n+1:]
		if len(rest) > 0 && rest[0] == '%' {
			b.AddSubstring(s.Get(1), at, at+n+1)
			at += n + 2
			continue
		}
		if arg++; arg > last {
			s.ArgError(arg, "no value")
		}
		spec, length, err := cformat.Parse(rest)
		if s.Compat && (err != nil || differsInGo(s, spec, arg)) {
			if verb := string(goConversion.Find(rest[:min(len(rest), maxGoConversion)])); verb != "" {
				b.AddSubstring(s.Get(1), at, at+n)
				at += n + 1 + len(verb)
				addGoConversion(s, &b, "%"+verb, arg)
				continue
			}
		}
		check(s, err)
		b.AddSubstring(s.Get(1), at, at+n)
		at += n + 1 + length
		addConversion(s, &b, spec, arg)
	}
}

// May collect.
func addConversion(s *vm.State, b *vm.Buffer, spec cformat.Spec, arg vm.Slot) {
	room := scratchOf(s).text[:0]
	switch spec.Verb {
	case 's':
		s.Set(arg, s.ToString(s.Get(arg)))
		addPadded(s, b, spec, arg)
	case 'p':
		address := append(room, "(null)"...)
		if id := s.Identity(s.Get(arg)); id != 0 {
			address = fmt.Appendf(room, "0x%08x", id)
		}
		s.Set(arg, s.Strings().FromBytes(address))
		addPadded(s, b, spec, arg)
	case 'q':
		addLiteral(s, b, arg, room)
	case 'c':
		if code := s.CheckInt(arg); s.Gopher && code >= utf8.RuneSelf {
			s.Set(arg, s.Strings().FromBytes(utf8.AppendRune(room, rune(min(code, utf8.MaxRune+1)))))
			addPadded(s, b, spec, arg)
		} else {
			b.Add(spec.AppendChar(room, byte(code)))
		}
	case 'd', 'i', 'u', 'o', 'x', 'X':
		b.Add(spec.AppendInteger(room, s.CheckInt(arg)))
	default:
		text := spec.AppendFloat(room, s.CheckFloat(arg))
		s.Burn(4 * len(text))
		b.Add(text)
	}
}

func addPadded(s *vm.State, b *vm.Buffer, spec cformat.Spec, arg vm.Slot) {
	text := textAt(s, arg)
	if spec.Bare {
		b.AddValue(s.Get(arg))
		return
	}
	if s.BurnBytes(len(text)); bytes.IndexByte(text, 0) >= 0 {
		s.ArgError(arg, "string contains zeros")
	}
	before, keep, after := spec.Layout(len(text))
	addRepeated(s, b, ' ', before)
	b.AddSubstring(s.Get(arg), 0, keep)
	addRepeated(s, b, ' ', after)
}

// May collect.
func addRepeated(s *vm.State, b *vm.Buffer, c byte, n int) {
	room := b.Room(n)[:n]
	for i := range room {
		if room[i] = c; i%pieceSize == pieceSize-1 {
			s.Burn(pieceSize / 8)
		}
	}
	b.Advance(n)
}

// addLiteral is %q.
func addLiteral(s *vm.State, b *vm.Buffer, arg vm.Slot, room []byte) {
	switch v := s.Get(arg); s.Type(v) {
	case vm.TypeString:
		b.AddByte('"')
		for at := 0; at < len(textAt(s, arg)); {
			piece, used := cformat.AppendEscaped(room, textAt(s, arg)[at:])
			at += used
			s.Burn(1 + used/4)
			b.Add(piece)
		}
		b.AddByte('"')
	case vm.TypeNumber:
		if n, isInt := s.AsInt(v); isInt {
			b.Add(cformat.AppendQuotedInteger(room, n))
		} else {
			b.Add(cformat.AppendQuotedFloat(room, v.Float()))
		}
	case vm.TypeNil, vm.TypeBoolean:
		b.AddValue(s.ToString(v))
	default:
		s.ArgError(arg, "value has no literal form")
	}
}
