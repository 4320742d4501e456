package main

import (
	"os"
	"syscall"

	"golang.org/x/term"
)

// scriptInput gives the script's standard input. A terminal is opened anew: that makes a file whose
// reads a deadline can end, and changes nothing for the shell that shares the terminal.
func scriptInput() *os.File {
	if term.IsTerminal(syscall.Stdin) {
		if file, err := os.OpenFile("/dev/stdin", os.O_RDWR|syscall.O_NOCTTY, 0); err == nil {
			return file
		}
	}
	return os.Stdin
}
