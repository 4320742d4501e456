//go:build !(amd64 || arm64) || purego

package cputime

func currentGoroutine() *goroutine { return &anyGoroutine }
