//go:build unix

package stream

import (
	"strings"
	"syscall"
)

// Go's texts are C's, with the first letter made small.
func describeErrno(number syscall.Errno) (message string, errno int) {
	text := number.Error()
	return strings.ToUpper(text[:1]) + text[1:], int(number)
}
