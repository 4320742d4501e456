package vm

import (
	"github.com/tenure/tenure/lua/internal/brief"
	"github.com/tenure/tenure/raw"
)

// nameCache serves a host that reads and writes fields by their Go names. Each entry is good for one epoch.
type nameCache [1 << nameBits]knownName

type knownName struct {
	brief.Key
	length int
	epoch  uint64
	str    Value
	shape  Value // the last in which it was looked for
	place  place
}

const (
	nameBits         = 7
	namesBeforeCache = 256
)

// knownName gives nil for a text that the cache cannot have, or that the state has no string for.
func (s Proxies) knownName(text string) *knownName {
	if uint(len(text)-1) >= brief.MaxExact {
		return nil
	} else if s.names == nil {
		if s.uncachedNames++; s.uncachedNames < namesBeforeCache {
			return nil
		}
		s.names = new(nameCache)
	}
	key := brief.KeyOf(bytesOf(text))
	name := &s.names[key.Slot(nameBits)]
	if name.Key != key || name.length != len(text) || name.epoch != s.epoch {
		str := s.Strings().findString(text)
		if str == Nil {
			return nil
		}
		*name = knownName{Key: key, length: len(text), epoch: s.epoch, str: str}
	}
	return name
}

// findNamed is find for a text.
func (s Proxies) findNamed(t Value, text string) addr {
	name, shape := s.knownName(text), s.get(t, tableShape)
	switch {
	case name == nil:
		return s.Tables().find(t, s.KeyIn(t, text))
	case shape == dictionary:
		return s.Tables().findPlain(s.get(t, tableFields), name.str, *s.scalar(name.str, stringHash))
	case name.shape != shape:
		name.shape, name.place = shape, s.Tables().scanShape(shape, name.str)
	}
	if name.place == 0 {
		return 0
	}
	return addr(s.get(t, tableFields)) + addr(name.place)*word
}

// Field is RawGet for a text of any length. It never collects.
func (s Proxies) Field(t Value, text string) Value { return s.load(s.findNamed(t, text)) }

// ReplaceField is Replace for a text, unless that is __mode.
func (s Proxies) ReplaceField(t Value, text string, v Value) bool {
	at := s.findNamed(t, text)
	if s.load(at) == Nil || text == eventNames[EventMode] {
		return false
	}
	s.store(at, v)
	return true
}

// FindString gives the string with this text, or nil if the state has none or if it is long.
func (s Proxies) FindString(text string) Value {
	if name := s.knownName(text); name != nil {
		return name.str
	}
	return s.KeyIn(Nil, text)
}

// KeyIn is FindString that also finds a long string among the keys of t.
func (s Proxies) KeyIn(t Value, text string) Value {
	if len(text) <= maxShort {
		return s.Strings().findString(text)
	}
	hash := s.Tables().hashPart(t)
	if hash == Nil {
		return Nil
	}
	at := s.Tables().findWhere(hash, uint64(raw.HashOf(bytesOf(text))), func(key Value) bool {
		return s.tagOf(key) == tagLongString && s.Text(key) == text
	})
	if at == 0 {
		return Nil
	}
	return s.load(at - word)
}
