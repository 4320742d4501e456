// Tiny is a small Lisp on Tenure's safe tier, which docs/guide.md builds step by step. It runs one
// file in a heap of 16 MiB.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tenure/tenure"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: tiny FILE")
		os.Exit(2)
	}
	source, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = run(tenure.Config{Limit: 16 * tenure.MiB}, os.Args[1], string(source), os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tiny:", err)
		os.Exit(1)
	}
}

func run(config tenure.Config, file, source string, out io.Writer) (err error) {
	program, err := parse(file, source)
	if err != nil {
		return err
	}
	heap, err := tenure.New(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, heap.Close()) }()
	thread, err := heap.NewThread("main")
	if err != nil {
		return err
	}
	in := interpreter{file: file, out: out}
	return thread.Do(func(s tenure.Scope) error {
		globals, err := in.newGlobals(s)
		if err != nil {
			return err
		}
		defer s.Keep(globals, "globals").Release(s)
		s.PushFrame("main", file, 1)
		_, err = in.evalBody(s, program, globals)
		return err
	})
}
