package main

import (
	"fmt"
	"path/filepath"
)

func init() { suites["limit"] = limitSuite }

// limitSuite measures how much real memory scripts that want it all can get under a 64 MiB limit.
func limitSuite(s *session) error {
	const allowedMiB, liveMiB = 72, "44.8" // 70% of the limit, for the script that keeps data
	tenure, err := s.build("..", "./cmd/tenure")
	if err != nil {
		return err
	}
	greedy, err := filepath.Glob(filepath.Join(scripts, "greedy", "*.lua"))
	if err != nil {
		return err
	}
	others, err := filepath.Glob(filepath.Join(scripts, "memory", "*.lua"))
	if err != nil {
		return err
	}
	greedy = append(append(greedy, others...), "scripts/source.lua")
	for _, shell := range []string{`exec "$@"`, `ulimit -v 4194304; exec "$@"`} {
		fmt.Println("--", shell)
		run := func(args ...string) []string {
			return append([]string{"sh", "-c", shell, "sh", tenure, "run", "--max-heap", "64M"}, args...)
		}
		contestants := []*contestant{{name: "empty", command: run("-e", "")}}
		for _, script := range greedy {
			contestants = append(contestants, &contestant{name: filepath.Base(script), command: run(script, liveMiB), want: "survived"})
		}
		if err := s.race(contestants...); err != nil {
			return err
		}
		var most float64
		for _, c := range contestants[1:] {
			for _, rss := range peakRSS.each(c) {
				most = max(most, (rss-peakRSS.median(contestants[0]))/(1<<20))
			}
		}
		fmt.Printf("most RSS above the empty script's: %.1f MiB%s\n", most, atMost(allowedMiB).judge(most))
	}
	return nil
}
