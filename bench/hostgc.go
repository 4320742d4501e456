package main

func init() { suites["hostgc"] = hostGCSuite }

func hostGCSuite(s *session) error {
	program, err := s.build(".", "./programs/hostgc")
	if err != nil {
		return err
	}
	empty := &contestant{name: "no objects", command: []string{program, "-objects", "0"}}
	full := &contestant{name: "30 million", command: []string{program, "-objects", "30000000"}}
	if err := s.race(empty, full); err != nil {
		return err
	}
	compare(printed("time of runtime.GC"), full, empty, atMost(1.2))
	return nil
}
