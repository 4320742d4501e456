//go:build linux

package osmem

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const mapFlags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

// Reserve takes size bytes of address space.
func Reserve(size int) ([]byte, error) {
	// Under mlockall, a mapping that is accessible from the start would be filled at once.
	b, err := mapAligned(size)
	if err != nil {
		return nil, err
	}
	AdviseHuge(b, false)
	_ = unix.Madvise(b, unix.MADV_DONTDUMP) // a core dump would have all of it, used or not
	open := func() error { return os.NewSyscallError("mprotect", unix.Mprotect(b, protection)) }
	if isLocked(discard(b[:PageSize])) {
		err = whileUnlocked(b, open)
	} else {
		err = open()
	}
	if err != nil {
		return nil, errors.Join(err, Free(b))
	}
	return b, nil
}

// mapAligned maps size inaccessible bytes at a multiple of HugePageSize.
func mapAligned(size int) ([]byte, error) {
	b, err := mapAnywhere(size, unix.PROT_NONE)
	if err != nil || address(b)%HugePageSize == 0 {
		return b, err
	}
	if err = Free(b); err == nil {
		b, err = mapAnywhere(size+HugePageSize, unix.PROT_NONE)
	}
	if err != nil {
		return nil, err
	}
	// The kernel maps downwards, so the next reservation can adjoin this one, and be aligned at once.
	start := HugePageSize - int(address(b)%HugePageSize)
	if err = Free(b[:start]); err == nil && start < HugePageSize {
		err = Free(b[start+size:])
	}
	if err != nil {
		return nil, errors.Join(err, Free(b[start:]))
	}
	return b[start : start+size : start+size], nil
}

func discard(b []byte) error { return unix.Madvise(b, unix.MADV_DONTNEED) }

// isLocked reports whether discard failed because the pages are locked.
func isLocked(err error) bool { return errors.Is(err, unix.EINVAL) }

// whileUnlocked runs f with b unlocked. Afterwards each page of b is locked once it is touched.
func whileUnlocked(b []byte, f func() error) error {
	if err := unix.Munlock(b); err != nil {
		return os.NewSyscallError("munlock", err)
	}
	err := f()
	const onFault = 1 // MLOCK_ONFAULT
	// Only kernels before 4.4 refuse, and there unlocked pages are the lesser evil.
	_, _, _ = unix.Syscall(unix.SYS_MLOCK2, address(b), uintptr(len(b)), onFault)
	return err
}

// Release gives the pages of b back.
func Release(b []byte) {
	err := discard(b)
	if isLocked(err) {
		err = whileUnlocked(b, func() error { return discard(b) })
	}
	if err != nil {
		clear(b) // the pages stay, but must still read as zeroes
	}
}

// AdviseHuge allows or forbids huge pages in b.
func AdviseHuge(b []byte, allow bool) {
	advice := unix.MADV_NOHUGEPAGE
	if allow {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(b, advice) // it fails on kernels that have no huge pages to give
}
