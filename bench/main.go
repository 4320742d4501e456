// Bench runs Tenure beside its peers, and prints each comparison with its target.
//
//	go run . [flags] [suite...]
//
// With no suite it runs them all. A suite is one file that adds itself to suites. Contestants are separate
// processes, run in turn, so that a change in the machine's load falls on all of them.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

var suites = map[string]func(*session) error{}

func main() {
	o := parseOptions()
	if err := runSuites(flag.Args(), o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runSuites(names []string, o options) error {
	all := slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("there is no suite %q: there are %s", name, strings.Join(all, ", "))
		}
	}
	if o.rounds < 1 {
		return fmt.Errorf("-rounds is %d, and must be at least 1", o.rounds)
	}
	dir, err := os.MkdirTemp("", "tenure-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the figures are printed already
	for _, name := range names {
		fmt.Printf("== %s: medians of %d rounds\n", name, o.rounds)
		if err := suites[name](&session{options: o, dir: dir}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Println()
	}
	return nil
}
