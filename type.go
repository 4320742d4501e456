package tenure

import (
	"fmt"
	"strings"

	"github.com/tenure/tenure/internal/object"
)

// Tail is what follows an object's fixed fields. Each object chooses its tail's length.
type Tail uint8

// The kinds of tail.
const (
	NoTail Tail = iota
	BytesTail
	SlotsTail
	// PairsTail is slots taken two at a time, as a key and a value. A key whose value is nil does
	// not keep its object alive: a collection may clear it, unless it is ValueLike and has no tail.
	PairsTail
)

// Weakness says which slots of a tail do not keep their objects alive. It can change at any time.
// The numbers behind the constants are the collector's, and may differ between releases.
type Weakness uint8

// The kinds of weakness, which pairs can combine. Slots that refer to value-like objects are never cleared.
const (
	Strong Weakness = 0
	// WeakKeys makes each pair an ephemeron: its value lives only while its key does. When the
	// key has died, and its finalizer has run, both slots are cleared.
	WeakKeys Weakness = Weakness(object.WeakKeys)
	// WeakValues clears a slot, or the value of a pair, when its object becomes unreachable,
	// before any finalizer runs.
	WeakValues Weakness = Weakness(object.WeakValues)
)

// TypeSpec declares a type of object.
type TypeSpec struct {
	Name  string   // those that start with "tenure." are taken
	Words []string // the names of its raw 64-bit words, which the collector does not look at
	Slots []string // the names of its slots; with Words, at most 255
	Tail  Tail
	// ValueLike is for types such as strings, which a weak slot keeps alive. They have no slots.
	ValueLike bool
	// Keyed gives each object a word for its identity, so that reading the identity is one load
	// and assigning it takes no memory.
	Keyed bool
	// Tag is a byte in each object's header, for a runtime to dispatch on.
	Tag uint8
}

// Type is a declared type. Types belong to the process, and work in every heap.
type Type object.Type

// NewType declares a type. Equal specs give the same Type, and a process can have 65,534.
func NewType(spec TypeSpec) (*Type, error) {
	if strings.HasPrefix(spec.Name, builtinPrefix) {
		return nil, mistake(ErrBadConfig, "type %q: names that start with %q are the heap's own", spec.Name, builtinPrefix)
	}
	t, err := object.Register(object.Spec{
		Name: spec.Name, Words: spec.Words, Slots: spec.Slots, Tail: object.Tail(spec.Tail),
		ValueLike: spec.ValueLike, Keyed: spec.Keyed, Tag: spec.Tag,
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadConfig, err)
	}
	return (*Type)(t), nil
}

// MustType is NewType for package-level variables. It panics on a bad spec.
func MustType(spec TypeSpec) *Type {
	t, err := NewType(spec)
	if err != nil {
		panic(err)
	}
	return t
}

// Name gives the type's name.
func (t *Type) Name() string { return t.core().Spec().Name }

func (t *Type) core() *object.Type { return (*object.Type)(t) }
