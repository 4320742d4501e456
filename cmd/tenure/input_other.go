//go:build !linux

package main

import "os"

// scriptInput gives the script's standard input.
func scriptInput() *os.File { return os.Stdin }
