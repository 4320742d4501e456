package main

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tenure/tenure"
)

var small = tenure.Config{Limit: tenure.MiB}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestRunsUnderStress(t *testing.T) {
	source := read(t, "sum.tiny")
	for _, source := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")} {
		var out strings.Builder
		err := run(tenure.Config{Limit: tenure.MiB, StressEvery: 1, Verify: true}, "sum.tiny", source, &out)
		if want := "5050\n5050000000000000000\n"; err != nil || out.String() != want {
			t.Errorf("got %q and %v, want %q", out.String(), err, want)
		}
	}
}

func TestGarbageIsCollectedAndALeakMeetsTheLimit(t *testing.T) {
	if err := run(small, "t", "(def i 0) (while (< i 30000) (set i (+ i 1)) (fn () (pair i i)))", io.Discard); err != nil {
		t.Error(err)
	}
	err := run(small, "leak", "(def all ())\n(while 1\n  (set all (pair 1 all)))", io.Discard)
	if !errors.Is(err, tenure.ErrOutOfMemory) || !strings.HasPrefix(err.Error(), "leak:3: ") {
		t.Errorf("got %v, want a refusal at line 3", err)
	}
}

func TestBadProgramsGetErrors(t *testing.T) {
	for source, want := range map[string]string{
		"(": "not closed", ")": "unexpected", "\nx": "t:2: x is not defined", "(set x 1)": "not defined", "(1)": "only a function",
		"(head 1)": "needs a pair", "(+ () 1)": "needs integers", "(+ 1)": "got 1 arguments", "((fn (a) a))": "got 0 arguments",
		"(fn (1))": "malformed fn", "99999999999999999999": "no 64-bit integer",
		strings.Repeat("(", 1000): "nested too deeply", "(def f (fn () (f))) (f)": "nested too deeply",
	} {
		if err := run(tenure.Config{}, "t", source, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", source, err, want)
		}
	}
}

func TestGuideQuotesThisProgram(t *testing.T) {
	var program string
	for _, file := range []string{"main.go", "types.go", "eval.go", "builtins.go", "tiny_test.go"} {
		program += strings.Join(strings.Fields(read(t, file)), " ")
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/guide.md"), -1)
	if len(blocks) < 2 {
		t.Fatal("the guide quotes no code")
	}
	for _, block := range blocks[1:] { // the first is a program of its own
		if !strings.Contains(program, strings.Join(strings.Fields(block[1]), " ")) {
			t.Errorf("the program does not have:\n%s", block[1])
		}
	}
}
