//go:build unix && !linux

package osmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const mapFlags = unix.MAP_PRIVATE | unix.MAP_ANON

// Reserve takes size bytes of address space.
func Reserve(size int) ([]byte, error) { return mapAnywhere(size, protection) }

// Release maps fresh pages over b, because madvise does not promise zeroes on these systems.
func Release(b []byte) {
	at := unsafe.Pointer(unsafe.SliceData(b))
	if _, err := unix.MmapPtr(-1, 0, at, uintptr(len(b)), protection, mapFlags|unix.MAP_FIXED); err != nil {
		clear(b)
	}
}

// AdviseHuge does nothing: these systems take no such advice.
func AdviseHuge([]byte, bool) {}
