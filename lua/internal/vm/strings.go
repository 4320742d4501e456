package vm

import (
	"github.com/tenure/tenure/lua/internal/brief"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

const (
	maxShort = bytecode.MaxShortString
	// MaxString is the length of the longest string.
	MaxString = 1<<32 - 1
	// maxExcerpt bounds a script's text in a message that is built in Go.
	maxExcerpt = 1024
)

// Bytes lends the bytes of a string. They must not be changed.
func (s *State) Bytes(str Value) []byte {
	s.t.Check(str)
	return s.bytes(addr(str)+stringData, s.length(str))
}

// Text is Bytes as a Go string, which is lent just the same.
func (s *State) Text(str Value) string { return textOf(s.Bytes(str)) }

// Excerpt copies the start of a string, for a message.
func (s *State) Excerpt(str Value) string { return excerpt(s.Text(str)) }

func excerpt(text string) string {
	if len(text) > maxExcerpt {
		return text[:maxExcerpt] + "..."
	}
	return string(bytesOf(text))
}

// New makes a string from text that is not lent from the heap. May collect.
func (s Strings) New(text string) Value { return s.FromBytes(bytesOf(text)) }

// FromBytes makes a string from bytes that are not lent from the heap. May collect.
func (s Strings) FromBytes(text []byte) Value {
	if len(text) <= maxShort {
		return s.shortString(text)
	}
	str := s.longString(len(text))
	copy(s.Bytes(str), text)
	return str
}

// Substring makes a string of the bytes of str from lo up to hi. May collect.
func (s Strings) Substring(str Value, lo, hi int) Value {
	text := s.Bytes(str)[lo:hi]
	switch {
	case len(text) == s.length(str):
		return str
	case len(text) <= maxShort:
		return s.shortString(text)
	}
	sub := s.longString(hi-lo, &str)
	copy(s.Bytes(sub), s.Bytes(str)[lo:hi])
	return sub
}

// Build makes a string of n bytes, which fill writes. fill must fetch any lent bytes that it
// reads for itself, and must not collect. Finalizers may have run before it. May collect.
func (s Strings) Build(n int, fill func(dst []byte)) Value {
	if n <= maxShort {
		fill(s.scratch[:n])
		return s.shortString(s.scratch[:n])
	}
	str := s.longString(n)
	fill(s.Bytes(str))
	return str
}

func (s Strings) longString(n int, keep ...*Value) Value {
	str := s.allocate(newString.WithLength(n), keep...)
	*s.u8(addr(str) + headerTag) = tagLongString
	s.fuel -= int64(n) / 4
	return str
}

// shortString interns text, which may be lent from the heap. May collect.
func (s Strings) shortString(text []byte) Value {
	if len(text) > 1 {
		if s.textCache == nil || len(text) > brief.MaxExact {
			s.uncachedTexts++
			return s.intern(text)
		}
		key := brief.KeyOf(text)
		recent := &s.textCache.strings[key.Slot(recentStringBits)]
		if recent.head != key.Head || recent.tail != key.Tail || recent.length != len(text) {
			*recent = recentString{key.Head, key.Tail, len(text), s.intern(text)}
		}
		return recent.str
	}
	if len(text) == 0 {
		return s.specials[specialEmpty]
	}
	at := listData + slots(int(text[0]))
	letter := s.get(s.specials[specialLetters], at)
	if letter == Nil {
		letter = s.intern(text)
		s.store(addr(s.specials[specialLetters])+at, letter)
	}
	return letter
}

func (s Strings) intern(text []byte) Value {
	hash := raw.HashOf(text)
	if str := s.t.FindInterned(newString, text, hash); str != 0 {
		return str.Value()
	}
	b := newString.WithLength(len(text))
	str := s.t.TryNew(b).Value()
	if str == Nil {
		var saved [maxShort]byte
		n := copy(saved[:], text)
		str = s.allocate(b)
		copy(s.Bytes(str), saved[:n])
	} else {
		copy(s.Bytes(str), text)
	}
	s.setHash(str, hash)
	if s.t.TryIntern(str.Ref(), hash) {
		return str
	}
	var interned raw.Ref
	s.collecting(func() (err error) {
		if interned = s.t.FindInterned(newString, s.Bytes(str), hash); interned == 0 { // a relief may have made it
			interned, err = s.t.Intern(str.Ref(), hash)
		}
		return err
	}, &str)
	return interned.Value()
}

// findString gives the short string with this text, or nil if the state has none.
func (s Strings) findString(text string) Value {
	return s.t.FindInterned(newString, bytesOf(text), raw.HashOf(bytesOf(text))).Value()
}

// FromNumber gives the string that tostring gives for the number v. May collect.
func (s Strings) FromNumber(v Value) Value { return s.shortString(s.AppendNumber(s.scratch[:0], v)) }
