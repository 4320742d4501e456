//go:build !linux

package main

// widenPipes does nothing, since only Linux can resize a pipe.
func widenPipes() {}
