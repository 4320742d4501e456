package raw

import (
	"fmt"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Pin keeps an object alive and in place until as many calls of Unpin. Its reference and its lent
// bytes stay good meanwhile, even while the thread is parked. It never collects.
func (t *Thread) Pin(obj Ref) {
	t.Check(Value(obj))
	t.core.Pin(object.Ref(obj))
}

// Unpin takes back one Pin, or fails with tenure.ErrNotPinned.
func (t *Thread) Unpin(obj Ref) error { return t.core.Unpin(object.Ref(obj)) }

// Range is Go memory that collections scan conservatively: a word that, read as a reference, points
// at or into an object pins it, and any other word is ignored. Only a running thread may change the
// words, since a collection reads them.
type Range struct{ core gc.ConservativeRange }

// AddRange starts the scanning of words, as stats.PinStack, PinStatic or PinOther.
func (t *Thread) AddRange(kind stats.PinKind, words []Value) (*Range, error) {
	if kind == stats.PinExplicit || kind >= stats.PinKinds {
		return nil, fmt.Errorf("%w: a conservative range is stack, static or other, and not %v", tenure.ErrBadConfig, kind)
	}
	r := &Range{gc.ConservativeRange{Kind: kind}}
	r.SetWords(words)
	t.core.AddRange(&r.core)
	return r, nil
}

// RemoveRange ends the scanning of r.
func (t *Thread) RemoveRange(r *Range) { t.core.RemoveRange(&r.core) }

// SetWords changes what is scanned, as when a stack grows or shrinks.
func (r *Range) SetWords(words []Value) {
	r.core.Words = unsafe.Slice((*uint64)(unsafe.SliceData(words)), len(words))
}
