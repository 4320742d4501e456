package object

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// TypeID numbers a type within the process. Zero is no type.
type TypeID uint16

// MaxFields bounds a type's raw words and slots together.
const MaxFields = 255

// Spec declares a type.
type Spec struct {
	Name      string
	Words     []string
	Slots     []string
	Tail      Tail
	Tag       uint8
	ValueLike bool
	Keyed     bool
	Context   bool
}

// Type is a registered type. It is immutable, and exports no field, because tenure.Type is defined
// as this type.
type Type struct {
	spec   Spec
	header Header
}

// Spec gives the type's declaration, which must not be changed.
func (t *Type) Spec() *Spec { return &t.spec }

// Header gives the header of a new object with an empty tail.
func (t *Type) Header() Header { return t.header }

// Shape gives the type's layout.
func (t *Type) Shape() *Shape { return t.header.Shape() }

// Types belong to the process, so that making a heap declares nothing and an image of one heap
// means the same in another. An entry is written once, before its id is handed out.
var (
	shapes [1 << 16]Shape

	registry struct {
		sync.RWMutex
		types  []*Type // by id, from 1
		byName map[string][]*Type
	}
)

// Register returns the type that spec declares. Equal specs give the same type.
func Register(spec Spec) (*Type, error) {
	if err := spec.validate(); err != nil {
		return nil, fmt.Errorf("type %q: %w", spec.Name, err)
	}
	spec.Words = append([]string(nil), spec.Words...)
	spec.Slots = append([]string(nil), spec.Slots...)

	registry.Lock()
	defer registry.Unlock()
	for _, t := range registry.byName[spec.Name] {
		if reflect.DeepEqual(t.spec, spec) {
			return t, nil
		}
	}
	id := len(registry.types) + 1
	if id >= int(poisonType) {
		return nil, fmt.Errorf("type %q: a process can declare at most %d types", spec.Name, id-1)
	}
	t := &Type{spec: spec, header: Header(id)<<TypeShift | Header(spec.Tag)<<TagShift}
	shapes[id] = spec.shape()
	registry.types = append(registry.types, t)
	if registry.byName == nil {
		registry.byName = map[string][]*Type{}
	}
	registry.byName[spec.Name] = append(registry.byName[spec.Name], t)
	return t, nil
}

// MustRegister is Register for the heap's own types.
func MustRegister(spec Spec) *Type {
	t, err := Register(spec)
	if err != nil {
		panic(err)
	}
	return t
}

// Lookup returns the type numbered id, or nil.
func Lookup(id TypeID) *Type {
	registry.RLock()
	defer registry.RUnlock()
	if id == 0 || int(id) > len(registry.types) {
		return nil
	}
	return registry.types[id-1]
}

func (s Spec) validate() error {
	names := slices.Concat(s.Words, s.Slots)
	slices.Sort(names)
	switch {
	case s.Name == "":
		return errors.New("it needs a name")
	case len(names) > MaxFields:
		return fmt.Errorf("it has %d fields, and the most is %d: use a tail", len(names), MaxFields)
	case len(slices.Compact(names)) < len(s.Words)+len(s.Slots):
		return errors.New("two of its fields have the same name")
	case s.Tail > PairsTail:
		return fmt.Errorf("%d is no kind of tail", s.Tail)
	case s.ValueLike && (len(s.Slots) > 0 || s.Tail >= SlotsTail):
		return errors.New("a value-like type cannot have slots")
	}
	return nil
}

func (s Spec) shape() Shape {
	shape := Shape{FirstSlot: uint16(Word * (1 + len(s.Words)))}
	if s.Keyed {
		shape.FirstSlot += Word
		shape.Traits |= Keyed
	}
	shape.Fixed = shape.FirstSlot + uint16(Word*len(s.Slots))
	switch s.Tail {
	case BytesTail:
		shape.ItemSize = 1
	case SlotsTail, PairsTail:
		shape.ItemSize, shape.SlotSize = Word, Word
	}
	if len(s.Slots) > 0 || shape.SlotSize > 0 {
		shape.Traits |= HasSlots
	}
	if s.Tail == PairsTail {
		shape.Traits |= HasPairs
	}
	if s.ValueLike {
		shape.Traits |= ValueLike
	}
	if s.Context {
		shape.Traits |= IsContext
	}
	return shape
}
