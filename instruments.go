package tenure

import (
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/object"
)

func init() {
	types := &bridge.SafeTypes
	types.String, types.Int = stringHeader.Type(), wideIntHeader.Type()
	types.Map, types.MapDirectory, types.MapEntries = mapHeader.Type(), directoryHeader.Type(), entriesHeader.Type()
	types.KeyOf = func(entries object.Ref, slot object.Addr) object.Addr {
		return slot - (slot-firstItem(entries))%entrySize + keyOffset
	}
}
