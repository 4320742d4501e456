package stream

import (
	"errors"
	"strings"
	"syscall"
)

// Describe returns C's strerror text and errno for err. An error that is not the system's keeps its
// own text, and has number 0.
func Describe(err error) (message string, errno int) {
	var number syscall.Errno
	if !errors.As(err, &number) {
		return err.Error(), 0
	}
	// Go's texts are C's, with the first letter made small.
	text := number.Error()
	return strings.ToUpper(text[:1]) + text[1:], int(number)
}
