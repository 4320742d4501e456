package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() { suites["deadline"] = deadlineSuite }

// deadlineSuite measures how long after a timeout each endless script has stopped and its state closed.
func deadlineSuite(s *session) error {
	const timeout, allowedMilliseconds, shown = "300ms", 200, 10
	program, err := s.build(".", "./programs/deadline")
	if err != nil {
		return err
	}
	sources, err := endlessScripts()
	if err != nil {
		return err
	}
	type result struct {
		name      string
		late, rss float64
	}
	var results []result
	for name, source := range sources {
		c := &contestant{name: name, command: []string{program, timeout, source}}
		for range s.rounds {
			run, err := s.runOnce(c)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			c.samples = append(c.samples, run)
		}
		results = append(results, result{name, slices.Max(printed("delay").each(c)), slices.Max(peakRSS.each(c))})
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(b.late, a.late) })
	for i, r := range results {
		if i < shown || strings.HasSuffix(r.name, ".lua") {
			fmt.Printf("%6.1f ms  %s\n", r.late, r.name)
		}
	}
	latest := results[0].late
	fmt.Printf("the latest of %d scripts in any round: %.1f ms after the timeout%s\n", len(results), latest, atMost(allowedMilliseconds).judge(latest))
	largest := slices.MaxFunc(results, func(a, b result) int { return cmp.Compare(a.rss, b.rss) })
	fmt.Printf("the most RSS under a limit of 64 MiB: %.1f MiB (%s)\n", largest.rss/(1<<20), largest.name)
	return nil
}

// endlessScripts gives the command's endless scripts and those of package lua, by name.
func endlessScripts() (map[string]string, error) {
	sources := map[string]string{}
	files, _ := filepath.Glob(filepath.Join(scripts, "endless", "*.lua")) // the pattern is valid
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		sources[filepath.Base(file)] = string(source)
	}
	shared, err := os.ReadFile("../lua/testdata/sandbox.lua")
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile("../lua/testdata/endless.txt")
	for line := range strings.Lines(string(list)) {
		if name, source, _ := strings.Cut(line, ": "); !strings.HasPrefix(name, "--") {
			sources[name] = string(shared) + source
		}
	}
	return sources, err
}
