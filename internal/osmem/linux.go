//go:build linux

package osmem

import "golang.org/x/sys/unix"

const mapFlags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

// Release gives the pages of b back.
func Release(b []byte) {
	if unix.Madvise(b, unix.MADV_DONTNEED) != nil {
		clear(b) // locked pages cannot go back, but must still read as zeroes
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
