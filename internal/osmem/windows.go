//go:build windows

package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Reserve takes size bytes of address space.
func Reserve(size int) ([]byte, error) {
	at, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, os.NewSyscallError("VirtualAlloc", err)
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, at)), size), nil
}

// Commit makes b usable. Pages that are committed already keep their contents.
func Commit(b []byte) error {
	_, err := windows.VirtualAlloc(address(b), uintptr(len(b)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return os.NewSyscallError("VirtualAlloc", err)
}

// Release gives the pages of b back, and their commit charge, which is what a job's limit counts.
func Release(b []byte) {
	if windows.VirtualFree(address(b), uintptr(len(b)), windows.MEM_DECOMMIT) != nil {
		clear(b)
	}
}

// AdviseHuge does nothing: large pages need a privilege here, and cannot be given back.
func AdviseHuge([]byte, bool) {}

// Free ends the reservation b.
func Free(b []byte) error {
	return os.NewSyscallError("VirtualFree", windows.VirtualFree(address(b), 0, windows.MEM_RELEASE))
}
