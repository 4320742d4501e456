//go:build !(amd64 || arm64) || purego

package object

// Prefetch does nothing: Go has no way to say it.
func Prefetch(*uint64) {}
