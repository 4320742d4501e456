// Package recorded checks the library packages against answers recorded from Lua 5.4.8 on glibc.
// record.lua writes them.
package recorded

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// Case is the arguments of one recorded call.
type Case []string

// Int is argument i as an integer.
func (c Case) Int(i int) int64 { return must(strconv.ParseInt(c[i], 10, 64)) }

// Float is argument i as a float.
func (c Case) Float(i int) float64 { return must(strconv.ParseFloat(c[i], 64)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("damaged recording: %w", err))
	}
	return value
}

// Each visits the lines of testdata/NAME.txt, whose tab-separated fields end with the answer.
func Each(name string, visit func(c Case, want string)) {
	text := must(os.ReadFile("testdata/" + name + ".txt"))
	for line := range strings.SplitSeq(strings.TrimRight(string(text), "\r\n"), "\n") {
		fields := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for i, field := range fields {
			fields[i] = must(strconv.Unquote(`"` + field + `"`))
		}
		visit(fields[:len(fields)-1], fields[len(fields)-1])
	}
}

// Check compares answer's results with the recorded ones. An error counts as its text.
func Check(t *testing.T, name string, answer func(Case) (string, error)) {
	t.Helper()
	Each(name, func(c Case, want string) {
		got, err := answer(c)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s %q: got %q, want %q", name, c, got, want)
		}
	})
}
