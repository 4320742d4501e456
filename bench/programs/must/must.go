// Package must ends a benchmark program at its first error.
package must

import "log"

// Do ends the program if err is not nil.
func Do(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Get is Do for a call with a result.
func Get[T any](v T, err error) T {
	Do(err)
	return v
}
