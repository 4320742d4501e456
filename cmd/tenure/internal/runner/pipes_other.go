//go:build !linux

package runner

// widenPipes does nothing, since only Linux can resize a pipe.
func widenPipes() {}
