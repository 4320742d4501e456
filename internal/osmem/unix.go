//go:build unix

package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// All of a reservation is writable: protecting the unused parts would split it, and a process gets only
// about 65,000 kernel mappings.
const protection = unix.PROT_READ | unix.PROT_WRITE

func mapAnywhere(size, protection int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), protection, mapFlags)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// Commit has nothing to do here: the first touch of a page commits it.
func Commit([]byte) error { return nil }

// Free ends the reservation b.
func Free(b []byte) error {
	return os.NewSyscallError("munmap", unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(b)), uintptr(len(b))))
}
