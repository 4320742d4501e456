package main

import (
	"fmt"
	"slices"
)

func init() {
	suites["oldheap"] = oldHeapSuite
	suites["marking"] = markingSuite
}

// youngPause is the 99th percentile of a run's pauses.
var youngPause = measure{"99th-percentile pause", func(s sample) float64 {
	return slices.Sorted(slices.Values(s.pauses))[(len(s.pauses)*99+99)/100-1].Seconds()
}}

func oldHeapSuite(s *session) error {
	program, err := s.build(".", "./programs/oldheap")
	if err != nil {
		return err
	}
	beside := func(kind, size string) *contestant {
		return &contestant{name: kind + " " + size + " MiB", command: []string{program, s.pauseFile(), kind, size}}
	}
	contestants := []*contestant{beside("nothing", "0"), beside("tables", "1024")}
	for _, kind := range []string{"tables", "strings", "weak", "finalizers", "coroutines"} {
		contestants = append(contestants, beside(kind, "256"))
	}
	contestants = append(contestants, &contestant{name: "the deepest stack", command: []string{program, s.pauseFile(), "stack", "0"}})
	if err := s.race(contestants...); err != nil {
		return err
	}
	for _, c := range contestants[1:] {
		compare(printed("the loop's CPU time"), c, contestants[0], atMost(1.3))
	}
	compare(youngPause, contestants[1], contestants[0], atMost(2))
	return nil
}

func markingSuite(s *session) error {
	program, err := s.build(".", "./programs/marking")
	if err != nil {
		return err
	}
	on := func(cores, mebibytes int) *contestant {
		return &contestant{
			name:    fmt.Sprintf("%d MiB on %d", mebibytes, cores),
			command: []string{program, fmt.Sprint(mebibytes)}, env: []string{fmt.Sprint("GOMAXPROCS=", cores)},
		}
	}
	one, two, small := on(1, 1024), on(2, 1024), on(2, 100)
	if err := s.race(one, two, small); err != nil {
		return err
	}
	pause := printed("a full collection's wall time for each live GiB")
	fmt.Printf("%s: %.3f s on one core, %.3f s on two\n", pause.name, pause.median(one), pause.median(two))
	compare(pause, one, two, atLeast(1.5))
	compare(pause, two, small, noTarget)
	return nil
}
