package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// measure reads one figure from a run.
type measure struct {
	name string
	of   func(sample) float64
}

var (
	cpuTime  = measure{"CPU time", func(s sample) float64 { return s.cpu.Seconds() }}
	wallTime = measure{"wall time", func(s sample) float64 { return s.wall.Seconds() }}
	peakRSS  = measure{"peak RSS", func(s sample) float64 { return float64(s.peakRSS) }}
)

// printed is a figure that the contestant measures itself, and prints first.
func printed(name string) measure {
	return measure{name, func(s sample) float64 {
		first, _, _ := strings.Cut(s.output, " ")
		if n, err := strconv.ParseFloat(first, 64); err == nil {
			return n
		}
		return math.NaN() // which meets no target
	}}
}

func (m measure) each(c *contestant) (figures []float64) {
	for _, s := range c.samples {
		figures = append(figures, m.of(s))
	}
	return figures
}

func (m measure) median(c *contestant) float64 { return median(m.each(c)) }

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// target is the range that a ratio should fall in.
type target struct {
	text      string
	low, high float64
}

var noTarget target

func atMost(n float64) target  { return target{fmt.Sprint("at most ", n), 0, n} }
func atLeast(n float64) target { return target{fmt.Sprint("at least ", n), n, math.Inf(1)} }

func (t target) judge(ratio float64) string {
	switch {
	case t == noTarget:
		return ""
	case t.low <= ratio && ratio <= t.high:
		return "; target " + t.text + ": met"
	}
	return "; target " + t.text + ": MISSED"
}

// compare prints and gives the median of the rounds' ratios of a to b, which have raced together. A
// machine's speed drifts, and the two runs of a round are close in time.
func compare(m measure, a, b *contestant, goal target) float64 {
	rounds := m.each(a)
	for i, figure := range m.each(b) {
		rounds[i] /= figure
	}
	ratio := median(rounds)
	fmt.Printf("%s, %s / %s: %.2f (%.2f to %.2f)%s\n", m.name, a.name, b.name, ratio, slices.Min(rounds), slices.Max(rounds), goal.judge(ratio))
	return ratio
}

func printTable(contestants []*contestant) error {
	rows := []string{"\tCPU\twall\tpeak RSS\tpauses: median, p99, longest"}
	for _, c := range contestants {
		rows = append(rows, fmt.Sprintf("%s\t%.3f s\t%.3f s\t%.1f MiB\t%s", c.name, cpuTime.median(c), wallTime.median(c), peakRSS.median(c)/(1<<20), describePauses(c)))
	}
	return printRows(rows)
}

// printRows aligns cells that tabs separate.
func printRows(rows []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

// describePauses pools the pauses of all rounds.
func describePauses(c *contestant) string {
	var all []time.Duration
	for _, s := range c.samples {
		all = append(all, s.pauses...)
	}
	if len(all) == 0 {
		return "-"
	}
	slices.Sort(all)
	percentile := func(p int) time.Duration { return all[(len(all)*p+99)/100-1].Round(time.Microsecond) }
	return fmt.Sprintf("%v, %v, %v", percentile(50), percentile(99), percentile(100))
}
