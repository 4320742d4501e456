package main

import (
	"fmt"
	"strings"
)

func init() { suites["cache"] = cacheSuite }

func cacheSuite(s *session) error {
	fmt.Println("-- two million entries, and no limit")
	if err := s.raceUnlimitedCache(); err != nil {
		return err
	}
	fmt.Println("-- first in, first out, at 65% of a limit of 1 GiB")
	if err := s.raceFIFOCache(); err != nil {
		return err
	}
	fmt.Println("-- examples/cache beside its peers, with about 1 GiB")
	return s.racePeerCaches()
}

func (s *session) raceUnlimitedCache() error {
	const valueBytes = "975000000"
	safe, peer, err := s.raceGoMap("./programs/cache", valueBytes)
	if err != nil {
		return err
	}
	compare(cpuTime, safe, peer, noTarget)
	compare(wallTime, safe, peer, noTarget)
	compare(peakRSS, safe, peer, noTarget)
	return nil
}

func (s *session) raceFIFOCache() error {
	safe, peer, err := s.raceGoMap("./programs/cachefifo", "")
	if err != nil {
		return err
	}
	fmt.Printf("%s: %.1f ms on the %s, %.1f ms in a %s; no refusal\n", longestStall.name, longestStall.median(safe), safe.name, longestStall.median(peer), peer.name)
	compare(longestStall, safe, peer, atMost(0.5))
	compare(cpuTime, safe, peer, atMost(1))
	compare(peakRSS, safe, peer, atMost(0.5))
	return nil
}

// raceGoMap runs the two variants of a program.
func (s *session) raceGoMap(pkg, want string) (safe, peer *contestant, err error) {
	program, err := s.build(".", pkg)
	if err != nil {
		return nil, nil, err
	}
	peer = &contestant{name: "Go map", command: []string{program, "go"}, want: want}
	safe = &contestant{name: "safe tier", command: []string{program, "tenure"}, want: want}
	return safe, peer, s.race(peer, safe)
}

// hitRate is printed after the longest stall.
var hitRate = measure{"hit rate", func(s sample) float64 {
	_, s.output, _ = strings.Cut(s.output, " ")
	return printed("").of(s)
}}

func (s *session) racePeerCaches() error {
	program, err := s.build(".", "./programs/cachepeers")
	if err != nil {
		return err
	}
	enter := func(name, variant string) *contestant {
		return &contestant{name: name, command: []string{program, variant}}
	}
	all := []*contestant{enter("Tenure", "tenure"), enter("freecache", "freecache"), enter("otter", "otter"), enter("Go maps", "go")}
	if err := s.race(all...); err != nil {
		return err
	}
	rows := []string{"\t" + hitRate.name + "\t" + longestStall.name}
	for _, c := range all {
		rows = append(rows, fmt.Sprintf("%s\t%.1f%%\t%.1f ms", c.name, hitRate.median(c), longestStall.median(c)))
	}
	if err := printRows(rows); err != nil {
		return err
	}
	for _, peer := range all[1:] {
		for _, m := range []measure{cpuTime, peakRSS, longestStall} {
			compare(m, all[0], peer, noTarget)
		}
	}
	return nil
}
