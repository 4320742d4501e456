//go:build unix

package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The mapping is writable from the start: mprotect would split it, and a process gets only about
// 65,000 kernel mappings.
const protection = unix.PROT_READ | unix.PROT_WRITE

// Reserve takes size bytes of address space.
func Reserve(size int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), protection, mapFlags)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	b := unsafe.Slice((*byte)(p), size)
	AdviseHuge(b, false)
	return b, nil
}

// Commit has nothing to do here: the first touch of a page commits it.
func Commit([]byte) error { return nil }

// Free ends the reservation b.
func Free(b []byte) error {
	return os.NewSyscallError("munmap", unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(b)), uintptr(len(b))))
}
