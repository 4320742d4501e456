//go:build (amd64 || arm64) && !purego

package vm

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

func TestTheDispatchTableIsReadOnly(t *testing.T) {
	entries := unsafe.Slice(dispatchTable(), 256)
	if entries[opMove] == 0 {
		t.Fatal("the table has no handler for Move")
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() == nil {
			t.Error("the table could be written")
		}
	}()
	entries[0] = entries[opMove]
}
