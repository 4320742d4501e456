package main

import (
	"fmt"
	"os"

	"github.com/tenure/tenure/bench/argo"
)

func init() {
	suites["embedding"] = embeddingSuite
	suites["idle"] = idleSuite
}

// embeddingSuite compares what an embedder pays with what it pays on gopher-lua. The targets are
// against gopher-lua's default state; its leanest is shown too.
func embeddingSuite(s *session) error {
	if os.Getenv(argo.Variable) == "" {
		return fmt.Errorf("set %s to the folder resource_customizations of github.com/argoproj/argo-cd at v3.5.1", argo.Variable)
	}
	program, onBaseline, err := s.buildWithBaseline(".", "./programs/embedding")
	if err != nil {
		return err
	}
	for _, job := range []struct {
		name, description string
		goal              target
		withLean          bool
	}{
		{"fresh", "a fresh state, closed again", atMost(0.1), true},
		{"into-lua", "a call from Go to Lua", atMost(0.5), false},
		{"into-go", "a call from Lua to Go", atMost(0.5), false},
		{"argo", "a whole Argo CD check", atMost(0.3), true},
	} {
		fmt.Println("--", job.description)
		contestants := []*contestant{
			{name: "Tenure", command: []string{program, "tenure", job.name}},
			{name: "gopher-lua", command: []string{program, "gopher", job.name}},
		}
		if job.withLean {
			contestants = append(contestants, &contestant{name: "gopher-lua, lean", command: []string{program, "gopher-lean", job.name}})
		}
		baseline := &contestant{name: baselineName, command: []string{onBaseline, "tenure", job.name}}
		if err := s.race(s.withBaseline(baseline, contestants...)...); err != nil {
			return err
		}
		each := printed("CPU time of one")
		for _, c := range contestants {
			fmt.Printf("%s: %.0f ns\n", c.name, each.median(c))
		}
		for i, peer := range contestants[1:] {
			compare(each, contestants[0], peer, onlyFirst(i, job.goal))
		}
		s.compareWithBaseline(each, contestants[0], baseline, atMost(1))
	}
	return nil
}

func idleSuite(s *session) error {
	const allowedKiB = 96
	program, onBaseline, err := s.buildWithBaseline(".", "./programs/idle")
	if err != nil {
		return err
	}
	contestants := []*contestant{
		{name: "from New", command: []string{program, "new"}},
		{name: "from a template", command: []string{program, "template"}},
	}
	baseline := &contestant{name: baselineName, command: []string{onBaseline, "new"}}
	if err := s.race(s.withBaseline(baseline, contestants...)...); err != nil {
		return err
	}
	for _, c := range contestants {
		each := printed("RSS").median(c)
		fmt.Printf("RSS of each of ten thousand states %s: %.1f KiB%s\n", c.name, each, atMost(allowedKiB).judge(each))
	}
	s.compareWithBaseline(printed("RSS"), contestants[0], baseline, atMost(1))
	return nil
}
