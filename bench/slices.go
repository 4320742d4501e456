package main

import (
	"fmt"
	"math"
	"slices"
)

func init() { suites["slices"] = slicesSuite }

// slicesSuite measures what pausing costs on Are We Fast Yet, and how evenly it shares two goroutines.
func slicesSuite(s *session) error {
	jobs, err := awfyJobs()
	if err != nil {
		return err
	}
	program, err := s.build(".", "./programs/slices")
	if err != nil {
		return err
	}
	logSum := 0.0
	for _, job := range jobs {
		fmt.Println("--", job.name)
		run := func(name, steps string) *contestant {
			return &contestant{name: name, command: slices.Concat([]string{program, steps}, job.args), dir: job.dir, env: debianLibraries}
		}
		whole, sliced := run("one call", "0"), run("slices of 10,000 steps", "10000")
		if err := s.race(whole, sliced); err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		logSum += math.Log(compare(cpuTime, sliced, whole, noTarget))
	}
	mean := math.Exp(logSum / float64(len(jobs)))
	fmt.Printf("geometric mean, slices / one call: %.3f%s\n", mean, atMost(1.05).judge(mean))

	if program, err = s.build(".", "./programs/fairness"); err != nil {
		return err
	}
	run, err := s.runOnce(&contestant{name: "fairness", command: []string{program}})
	fmt.Print("a short script among a thousand endless ones takes ", run.output)
	return err
}
