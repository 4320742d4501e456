package vm

import (
	"unsafe"

	"github.com/tenure/tenure/lua/internal/pattern"
)

// textCache serves the loops of a parser, in Go and on the cores. It holds bare references, so each collection
// empties it. Nothing burns less for being found here.
type textCache struct {
	strings [1 << recentStringBits]recentString
	sieves  [sieveCount]sieve
}

// recentString spares the hash and the string table's cache miss for a token that is cut again and again.
type recentString struct {
	head, tail uint64 // its brief.Key
	length     int
	str        Value
}

// sieve lets a core answer a search that its first bytes decide. The fields are those of a pattern.Sieve.
type sieve struct {
	pattern             Value
	candidate           Value // the last other pattern to ask for the entry
	reach               int
	isAnchored, isWhole bool
	starts              [4]uint64
}

const (
	recentStringBits  = 9
	recentStringShift = 64 - recentStringBits
	recentStringSize  = unsafe.Sizeof(recentString{})
	sieveCount        = 128
	sieveSize         = unsafe.Sizeof(sieve{})
	textsBeforeCache  = 1 << 12
)

// makeCache gives the state its textCache once it has earned one, if it fits. May collect.
func (s Strings) makeCache() {
	if s.textCache == nil && s.uncachedTexts >= textsBeforeCache {
		if s.uncachedTexts = 0; s.caches().chargeForCache(unsafe.Sizeof(textCache{})) {
			s.textCache = new(textCache)
		}
	}
}

// SearchCost is the steps of a call of string.find, match or gsub that a sieve decides. string.find also takes
// one for each eight bytes of the pattern.
const SearchCost = 4

func (s Strings) sieveFor(text Value) *sieve { return &s.textCache.sieves[text/word%sieveCount] }

// WantsSieve reports whether the cores have none for a pattern that has now been used twice.
func (s Strings) WantsSieve(text Value) bool {
	if s.textCache == nil {
		s.uncachedTexts++
		return false
	}
	entry := s.sieveFor(text)
	if entry.pattern == text {
		return false
	}
	last := entry.candidate
	entry.candidate = text
	return last == text && s.tagOf(text) == tagShortString
}

// SetSieve follows WantsSieve.
func (s Strings) SetSieve(text Value, v pattern.Sieve) {
	*s.sieveFor(text) = sieve{pattern: text, reach: v.Reach, isAnchored: v.IsAnchored, isWhole: v.IsWhole, starts: v.Starts}
}
