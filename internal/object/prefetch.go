//go:build (amd64 || arm64) && !purego

package object

// Prefetch asks the processor for the cache line of a word, and does not wait. The word need not be
// committed.
//
//go:noescape
func Prefetch(at *uint64)
