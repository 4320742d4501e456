package main

func init() { suites["threads"] = threadsSuite }

func threadsSuite(s *session) error {
	program, err := s.build(".", "./programs/threads")
	if err != nil {
		return err
	}
	one := &contestant{name: "one thread", command: []string{program, "-threads", "1", "-pauses", s.pauseFile()}}
	two := &contestant{name: "two threads", command: []string{program, "-threads", "2", "-pauses", s.pauseFile()}}
	if err := s.race(one, two); err != nil {
		return err
	}
	compare(printed("objects a second"), two, one, atLeast(1.6))
	return nil
}
