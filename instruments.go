package tenure

import (
	"unsafe"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/object"
)

func init() {
	types := &bridge.SafeTypes
	types.String, types.Int = stringHeader.Type(), wideIntHeader.Type()
	types.Map, types.MapEntries = mapHeader.Type(), entriesHeader.Type()
	types.KeyOf = func(entries object.Ref, slot object.Addr) object.Addr {
		within := (slot - entriesHeader.Shape().Tail(entries)) % (entrySlots * object.Word)
		return slot - within + object.Addr(unsafe.Offsetof(mapEntry{}.key))
	}
}
