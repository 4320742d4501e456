package stream

import (
	"errors"
	"syscall"
)

// Describe returns C's strerror text and errno for err. An error that is not the system's keeps its
// own text, and has number 0.
func Describe(err error) (message string, errno int) {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return describeErrno(number)
	}
	return err.Error(), 0
}
