package main

func init() { suites["cache"] = cacheSuite }

func cacheSuite(s *session) error {
	program, err := s.build(".", "./programs/cache")
	if err != nil {
		return err
	}
	const valueBytes = "975000000"
	peer := &contestant{name: "Go map", command: []string{program, "go"}, want: valueBytes}
	safe := &contestant{name: "safe tier", command: []string{program, "tenure"}, want: valueBytes}
	if err := s.race(peer, safe); err != nil {
		return err
	}
	compare(cpuTime, safe, peer, noTarget)
	compare(wallTime, safe, peer, noTarget)
	compare(peakRSS, safe, peer, noTarget)
	return nil
}
