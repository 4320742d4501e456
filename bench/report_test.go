package main

import "time"

func timedContestant(name string, seconds ...time.Duration) *contestant {
	c := &contestant{name: name}
	for _, n := range seconds {
		c.samples = append(c.samples, sample{cpu: n * time.Second, output: "no figure"})
	}
	return c
}

func Example_compare() {
	a, b := timedContestant("a", 1, 9, 4), timedContestant("b", 4, 3, 8)
	compare(cpuTime, a, b, atMost(0.5))
	compare(cpuTime, a, b, atLeast(0.6))
	compare(printed("rate"), a, b, atMost(1))
	// Output:
	// CPU time, a / b: 0.50 (0.25 to 3.00); target at most 0.5: met
	// CPU time, a / b: 0.50 (0.25 to 3.00); target at least 0.6: MISSED
	// rate, a / b: NaN (NaN to NaN); target at most 1: MISSED
}
