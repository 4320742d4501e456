//go:build (amd64 || arm64) && !purego

package vm

var runCore = runAssemblyCore

//go:noescape
func runAssemblyCore(s *State, results int)

// dispatchTable points to the assembly core's table of handlers, for the test that it is read-only.
func dispatchTable() *uintptr
