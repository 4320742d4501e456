package bridge

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// Thread gives the inside of a *raw.Thread. Package raw fills it in.
var Thread func(thread any) *gc.Thread

// Location gives the "file:line" at which a stopped thread stands, or "". Package profile fills it in.
var Location func(*gc.Thread) string

// SafeTypes describes the safe tier's own types to the profiler.
var SafeTypes struct {
	String, Int, Map object.TypeID
	// A map's parts: a tree of directories, with the entries at its leaves.
	MapDirectory, MapEntries object.TypeID
	// KeyOf gives the slot that has the key of the entry which holds slot, in a map's entries.
	KeyOf func(entries object.Ref, slot object.Addr) object.Addr
}
