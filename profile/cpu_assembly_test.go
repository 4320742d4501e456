//go:build (amd64 || arm64) && !purego

package profile_test

const seesGoroutines = true
