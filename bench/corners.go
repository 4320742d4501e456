package main

import (
	"fmt"
	"os"
	"regexp"
)

func init() {
	suites["corners"] = cornersSuite
	suites["growth"] = growthSuite
}

// cornerLoops gives the names of those that the script defines.
func cornerLoops() (names []string, err error) {
	script, err := os.ReadFile("scripts/corners.lua")
	for _, match := range regexp.MustCompile(`(?m)^function loops\.(\w+)`).FindAllSubmatch(script, -1) {
		names = append(names, string(match[1]))
	}
	return names, err
}

func cornersSuite(s *session) error {
	interpreters, err := s.interpreters()
	if err != nil {
		return err
	}
	loops, err := cornerLoops()
	if err != nil {
		return err
	}
	var jobs []luaJob
	for _, loop := range loops {
		jobs = append(jobs, luaJob{name: loop, dir: "scripts", args: []string{"corners.lua", loop}, goal: atMost(1.2)})
	}
	return s.raceJobs(interpreters, jobs, noTarget)
}

// growthSuite runs each loop at ten times its size too. The target leaves room for a sort's logarithm, and for
// data that outgrows the processor's caches; a quadratic loop would take 100.
func growthSuite(s *session) error {
	tenure, err := s.build("..", "./cmd/tenure")
	if err != nil {
		return err
	}
	loops, err := cornerLoops()
	if err != nil {
		return err
	}
	for _, loop := range loops {
		fmt.Println("--", loop)
		sized := func(size string) *contestant {
			return &contestant{name: "size " + size, dir: "scripts", command: []string{tenure, "run", "corners.lua", loop, size}}
		}
		usual, large := sized("1"), sized("10")
		if err := s.race(usual, large); err != nil {
			return fmt.Errorf("%s: %w", loop, err)
		}
		compare(cpuTime, large, usual, atMost(15))
	}
	return nil
}
