package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

func init() { suites["profiling"] = profilingSuite }

// profilingSuite counts all that a trace costs a run: the events, the file and the snapshot at exit; and all that
// a CPU profile does.
func profilingSuite(s *session) error {
	tenure, err := s.build("..", "./cmd/tenure")
	if err != nil {
		return err
	}
	for _, program := range []string{"churn", "json", "lint", "trees", "xml"} {
		fmt.Println("--", program)
		with := func(name string, flags ...string) *contestant {
			command := slices.Concat([]string{tenure, "run"}, flags, []string{program + ".lua"})
			return &contestant{name: name, command: command, dir: filepath.Join(scripts, "programs"), env: debianLibraries}
		}
		// With one file between them, a sampled run would pay for deleting an exact trace.
		trace := filepath.Join(s.dir, program)
		off, sampled, exact := with("off"), with("sampled", "--trace", trace+".sampled"), with("exact", "--trace", trace+".exact", "--sample", "exact")
		timed := with("cpuprofile", "--cpuprofile", trace+".pb.gz")
		if err := s.race(off, sampled, exact, timed); err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		if want := off.samples[0].output; sampled.samples[0].output != want || exact.samples[0].output != want || timed.samples[0].output != want {
			return fmt.Errorf("%s prints something else when it is profiled", program)
		}
		compare(cpuTime, sampled, off, atMost(1.05))
		compare(cpuTime, exact, off, atMost(4))
		compare(cpuTime, timed, off, atMost(1.03))
	}
	return nil
}
