package main

import "slices"

func init() { suites["binarytrees"] = binaryTreesSuite }

var longestPause = measure{"longest pause", func(s sample) float64 { return slices.Max(s.pauses).Seconds() }}

func binaryTreesSuite(s *session) error {
	onTenure, onBaseline, err := s.buildWithBaseline("..", "./examples/binarytrees")
	if err != nil {
		return err
	}
	onGo, err := s.build(".", "./programs/gotrees")
	if err != nil {
		return err
	}
	const depth, nodes = "20", "172945134"
	peer := &contestant{name: "Go", command: []string{onGo, "-pauses", s.pauseFile(), depth}, want: nodes}
	free := &contestant{name: "Tenure", command: []string{onTenure, "-pauses", s.pauseFile(), depth}, want: nodes}
	capped := &contestant{name: "Tenure 192M", command: []string{onTenure, "-pauses", s.pauseFile(), "-max-heap", "192M", depth}, want: nodes}
	baseline := &contestant{name: baselineName, command: []string{onBaseline, "-pauses", s.pauseFile(), depth}, want: nodes}
	if err := s.race(s.withBaseline(baseline, peer, free, capped)...); err != nil {
		return err
	}
	compare(cpuTime, free, peer, atMost(0.3))
	compare(peakRSS, free, peer, atMost(2.5))
	compare(cpuTime, capped, peer, atMost(0.4))
	compare(peakRSS, capped, peer, atMost(1.5))
	s.compareWithBaseline(longestPause, free, baseline, atMost(0.05))
	return nil
}
