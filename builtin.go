package tenure

import (
	"strings"

	"github.com/tenure/tenure/internal/object"
)

// builtinPrefix starts the names of the safe tier's own types. Their fields hold its invariants, so
// users can neither make their objects with New nor name their fields.
const builtinPrefix = "tenure."

var (
	wideIntHeader   = builtin(object.Spec{Name: "Int", Words: []string{"value"}, ValueLike: true})
	stringHeader    = builtin(object.Spec{Name: "String", Tail: object.BytesTail, ValueLike: true})
	mapHeader       = builtin(object.Spec{Name: "Map", Words: []string{"count and capacity", "reserved and depth"}, Slots: []string{"entries"}, Keyed: true})
	entriesHeader   = builtin(object.Spec{Name: "MapEntries", Tail: object.SlotsTail})
	directoryHeader = builtin(object.Spec{Name: "MapDirectory", Tail: object.SlotsTail})
	weakHeader      = builtin(object.Spec{Name: "Weak", Tail: object.SlotsTail})
	ephemeronHeader = builtin(object.Spec{Name: "Ephemeron", Tail: object.PairsTail})
	hostHeader      = builtin(object.Spec{Name: "Host", Words: []string{"index"}, Tail: object.SlotsTail})
)

func builtin(spec object.Spec) object.Header {
	spec.Name = builtinPrefix + spec.Name
	return object.MustRegister(spec).Header()
}

// declared gives t's header, if it is a type that users may make and look into.
func (t *Type) declared() object.Header {
	if t == nil || t.core().Header() == 0 {
		panic(mistake(ErrWrongType, "a Type must come from NewType"))
	}
	if spec := t.core().Spec(); spec.Context || strings.HasPrefix(spec.Name, builtinPrefix) {
		panic(mistake(ErrWrongType, "%s is one of the heap's own types", spec.Name))
	}
	return t.core().Header()
}
