package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func init() {
	suites["saving"] = savingSuite
	suites["savinglarge"] = savingLargeSuite
}

// printedAt is printed for any figure on the line, from 0.
func printedAt(position int, name string) measure {
	return measure{name, func(s sample) float64 {
		if fields := strings.Fields(s.output); position < len(fields) {
			if n, err := strconv.ParseFloat(fields[position], 64); err == nil {
				return n
			}
		}
		return math.NaN()
	}}
}

func savingSuite(s *session) error {
	program, err := s.build(".", "./programs/saving")
	if err != nil {
		return err
	}
	workflow := &contestant{name: "saving and restoring a workflow", command: []string{program, "workflow"}}
	clone := &contestant{name: "a fresh clone", command: []string{program, "clone"}}
	if err := s.race(workflow, clone); err != nil {
		return err
	}
	each, size := printed("CPU time of one"), printedAt(1, "size").median(workflow)
	fmt.Printf("%s: %.0f ns; %s: %.0f ns\n", workflow.name, each.median(workflow), clone.name, each.median(clone))
	compare(each, workflow, clone, atMost(20))
	fmt.Printf("the file: %.0f bytes%s\n", size, atMost(16<<10).judge(size))
	return nil
}

// savingLargeSuite allows a byte of the largest heap twice what one of the smallest takes, which fits in the caches.
func savingLargeSuite(s *session) error {
	program, err := s.build(".", "./programs/saving")
	if err != nil {
		return err
	}
	figures := []measure{printedAt(0, "ns to save a byte"), printedAt(1, "ns to restore one"), printedAt(2, "peak memory for each")}
	file, items := printedAt(3, "of the file"), printedAt(4, "items")
	for _, kind := range []string{"records", "graph", "links"} {
		var sizes []*contestant
		for _, mebibytes := range []string{"10", "100", "1024"} {
			sizes = append(sizes, &contestant{name: kind + ", " + mebibytes + " MiB", command: []string{program, kind, mebibytes}})
		}
		if err := s.race(sizes...); err != nil {
			return err
		}
		for _, c := range sizes {
			fmt.Printf("%s, %.0f items", c.name, items.median(c))
			for _, figure := range append(figures, file) {
				fmt.Printf("; %s: %.2f", figure.name, figure.median(c))
			}
			fmt.Println()
		}
		for _, figure := range figures {
			compare(figure, sizes[len(sizes)-1], sizes[0], atMost(2))
		}
	}
	return nil
}
