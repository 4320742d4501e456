package stats

import (
	"fmt"
	"strings"
)

// PinKind says what pinned an object. The numbers are stable.
type PinKind uint8

// The kinds of pin: an explicit one, and the three kinds of conservative range.
const (
	PinExplicit PinKind = iota
	PinStack
	PinStatic
	PinOther
)

// PinKinds is the number of kinds of pin. A later release may add to them.
const PinKinds = 4

// String gives the kind's name: explicit, stack, static or other.
func (k PinKind) String() string { return name(k, "explicit", "stack", "static", "other") }

// Pins describes the pin queue of the last collection. A young collection queues only the pins in
// the spaces that it collects.
type Pins struct {
	Candidates int // words staged, before duplicates and misses were discarded
	// Bytes counts each object once, under the first of the kinds that pinned it.
	Bytes   [PinKinds]Bytes
	Objects []PinnedObject // in order of offset
}

// PinnedObject is one entry of the pin queue.
type PinnedObject struct {
	Offset uint64
	Space  Space
	Kind   PinKind
	Type   string
	Size   Bytes
}

// String dumps the queue, with a heading for each space's section.
func (p Pins) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "pin queue: %d candidates, %d objects\n", p.Candidates, len(p.Objects))
	for i, o := range p.Objects {
		if i == 0 || o.Space != p.Objects[i-1].Space {
			fmt.Fprintf(&b, "%v:\n", o.Space)
		}
		fmt.Fprintf(&b, "  %#010x %-8v %10v %q\n", o.Offset, o.Kind, o.Size, o.Type)
	}
	return b.String()
}
