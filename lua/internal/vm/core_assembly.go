//go:build (amd64 || arm64) && !purego

package vm

import "unsafe"

var runCore = runAssemblyCore

// Only the assembly uses these, where a linter does not look.
const _ = uintptr(unboxedMark) + opcodeInfoSize + unsafe.Offsetof(State{}.coreLimit) + unsafe.Offsetof(State{}.coreFrameLimit) +
	unsafe.Offsetof(State{}.spills) + unsafe.Offsetof(State{}.runWritten)

//go:noescape
func runAssemblyCore(s *State, results int)

// dispatchTable points to the assembly core's table of handlers, for the test that it is read-only.
func dispatchTable() *uintptr
