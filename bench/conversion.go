package main

import "fmt"

func init() { suites["conversion"] = conversionSuite }

// conversionSuite compares ValueOf and Decode with encoding/json's Marshal and Unmarshal.
func conversionSuite(s *session) error {
	program, err := s.build(".", "./programs/conversion")
	if err != nil {
		return err
	}
	for _, data := range []struct {
		name, description string
		goal              target
	}{
		{"structs", "200 structs with a time.Time", atMost(1)},
		{"maps", "the same as maps and slices of any", noTarget},
		{"unmarshalers", "the same, each with an UnmarshalJSON", noTarget},
	} {
		fmt.Println("--", data.description)
		ours := &contestant{name: "Tenure", command: []string{program, "tenure", data.name}}
		peer := &contestant{name: "encoding/json", command: []string{program, "json", data.name}}
		if err := s.race(ours, peer); err != nil {
			return err
		}
		each := printed("CPU time of one")
		fmt.Printf("%s: %.0f µs\n%s: %.0f µs\n", ours.name, each.median(ours)/1000, peer.name, each.median(peer)/1000)
		compare(each, ours, peer, data.goal)
	}
	return nil
}
