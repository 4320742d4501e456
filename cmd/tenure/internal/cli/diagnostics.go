package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// Diagnostics is standard error. A run makes it an outlet.
var Diagnostics io.Writer = os.Stderr

// Say writes to diagnostics. There is nowhere to report that that failed.
func Say(format string, args ...any) { _, _ = fmt.Fprintf(Diagnostics, format, args...) }

// Complain writes an error to stderr, after the command's name.
func Complain(err error) {
	Say("tenure: %s\n", strings.TrimPrefix(err.Error(), "tenure: "))
}

// Warn says what is amiss with a file that is used all the same.
func Warn(path string, warnings []string) {
	for _, warning := range warnings {
		Say("tenure: warning: %s: %s\n", path, warning)
	}
}
