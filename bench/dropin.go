package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/tenure/tenure/bench/dropin"
)

func init() {
	suites["dropin"] = dropinSuite
	suites["dropin-awfy"] = dropinAWFYSuite
}

// dropinSuite runs one program for gopher-lua's API on both. It lists its jobs, each with its target.
func dropinSuite(s *session) error {
	onTenure, onGopherLua, err := dropin.Build(".", "./programs/gopherapi", s.dir)
	if err != nil {
		return err
	}
	jobs, err := exec.Command(onGopherLua).Output()
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(jobs)) {
		var job string
		var most float64
		if _, err := fmt.Sscan(line, &job, &most); err != nil {
			return err
		}
		fmt.Println("--", job)
		tenure, peer := &contestant{name: "Tenure", command: []string{onTenure, job}}, &contestant{name: "gopher-lua", command: []string{onGopherLua, job}}
		if err := s.race(tenure, peer); err != nil {
			return err
		}
		each := printed("CPU time of one")
		fmt.Printf("%.0f ns and %.0f ns\n", each.median(tenure), each.median(peer))
		compare(each, tenure, peer, atMost(most))
	}
	return nil
}

func dropinAWFYSuite(s *session) error {
	dir := os.Getenv("AWFY")
	if dir == "" {
		return errors.New("set AWFY to the folder benchmarks/Lua of github.com/smarr/are-we-fast-yet")
	}
	onTenure, onGopherLua, err := dropin.Build(".", "./programs/gopher", s.dir)
	if err != nil {
		return err
	}
	var jobs []luaJob
	for _, run := range shortAWFYRuns {
		name, turns, _ := strings.Cut(run, " ")
		jobs = append(jobs, luaJob{name: name, dir: dir, args: []string{"harness.lua", name, "1", turns}})
	}
	return s.raceJobs([]interpreter{{"gopher-lua", []string{onGopherLua}}, {"Tenure", []string{onTenure}}}, jobs, atMost(0.1))
}

// shortAWFYRuns is awfyRuns for an interpreter that is several times slower than lua5.4.
var shortAWFYRuns = []string{
	"Bounce 300", "CD 100", "DeltaBlue 4000", "Havlak 1", "Json 20", "List 300", "Mandelbrot 500",
	"NBody 250000", "Permute 200", "Queens 300", "Richards 5", "Sieve 700", "Storage 100", "Towers 100",
}
