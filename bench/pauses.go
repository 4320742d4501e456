package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

func init() { suites["pauses"] = pausesSuite }

// The kinds of work in scripts/stalls.lua. The targets are for the usual ones.
var (
	usualKinds      = []string{"records", "window", "strings", "coroutines"}
	unfriendlyKinds = []string{"stores", "list", "array", "stack"}
)

// scale is an amount of live data, in units of about 100 MiB.
type scale int

// The targets compare these two.
const smallScale, largeScale scale = 1, 10

func (s scale) String() string { return fmt.Sprintf("%d MiB", 100*s) }

var longestStall = printed("longest stall")

// stallRace is the contestants that have run at one scale.
type stallRace struct {
	scale            scale
	onGo             *contestant
	tenure, baseline map[string]*contestant // by kind
}

// pausesSuite measures the longest time for which a program stands still, against the size of its heap.
func pausesSuite(s *session) error {
	var races []stallRace
	for _, size := range s.scales {
		fmt.Println("-- about", size, "live")
		race, err := s.raceStalls(size)
		if err != nil {
			return err
		}
		race.judge(s.kinds)
		races = append(races, race)
	}
	fmt.Println("-- the longest stall against the size of the heap")
	if err := printStalls(races, s.kinds); err != nil {
		return err
	}
	if small, large := slices.Index(s.scales, smallScale), slices.Index(s.scales, largeScale); small >= 0 && large >= 0 {
		for _, kind := range s.kinds {
			compare(longestStall, races[large].tenure[kind], races[small].tenure[kind], races[large].goal(kind, atMost(2)))
		}
	}
	fmt.Println("-- a deadline in a full heap")
	return s.raceOverdue()
}

func (s *session) raceStalls(size scale) (stallRace, error) {
	r := stallRace{scale: size, tenure: map[string]*contestant{}, baseline: map[string]*contestant{}}
	onGo, err := s.build(".", "./programs/gostalls")
	if err != nil {
		return r, err
	}
	tenure, baseline, err := s.buildWithBaseline("..", "./cmd/tenure")
	if err != nil {
		return r, err
	}
	argument := strconv.Itoa(int(size))
	r.onGo = &contestant{name: "Go, records", command: []string{onGo, argument}}
	contestants := []*contestant{r.onGo}
	enter := func(name, command, kind string) *contestant {
		c := &contestant{name: name, command: []string{command, "run", "scripts/stalls.lua", kind, argument}}
		contestants = append(contestants, c)
		return c
	}
	for _, kind := range s.kinds {
		if r.tenure[kind] = enter(fmt.Sprint(kind, " ", size), tenure, kind); baseline != "" {
			r.baseline[kind] = enter(baselineName+", "+kind, baseline, kind)
		}
	}
	return r, s.race(contestants...)
}

// goal gives t where it applies.
func (r stallRace) goal(kind string, t target) target {
	if r.scale != largeScale || !slices.Contains(usualKinds, kind) {
		return noTarget
	}
	return t
}

func (r stallRace) judge(kinds []string) {
	product, factors := 1.0, 0
	for _, kind := range kinds {
		ratio := compare(longestStall, r.tenure[kind], r.onGo, r.goal(kind, atMost(1)))
		if slices.Contains(usualKinds, kind) {
			product, factors = product*ratio, factors+1
		}
		if baseline := r.baseline[kind]; baseline != nil {
			compare(cpuTime, r.tenure[kind], baseline, r.goal(kind, atMost(1.1)))
			compare(peakRSS, r.tenure[kind], baseline, r.goal(kind, atMost(1.1)))
		}
	}
	if factors == len(usualKinds) {
		mean := math.Pow(product, 1/float64(factors))
		fmt.Printf("%s, geometric mean of %s / %s: %.2f%s\n",
			longestStall.name, strings.Join(usualKinds, ", "), r.onGo.name, mean, r.goal(usualKinds[0], atMost(0.5)).judge(mean))
	}
}

func printStalls(races []stallRace, kinds []string) error {
	rows := []string{""}
	for _, r := range races {
		rows[0] += "\t" + r.scale.String()
	}
	addRow := func(name string, in func(stallRace) *contestant) {
		for _, r := range races {
			c := in(r)
			if c == nil {
				return
			}
			stalls := longestStall.each(c)
			name += fmt.Sprintf("\t%.1f ms (%.1f to %.1f)", median(stalls), slices.Min(stalls), slices.Max(stalls))
		}
		rows = append(rows, name)
	}
	addRow(races[0].onGo.name, func(r stallRace) *contestant { return r.onGo })
	for _, kind := range kinds {
		addRow(kind, func(r stallRace) *contestant { return r.tenure[kind] })
		addRow("  "+baselineName, func(r stallRace) *contestant { return r.baseline[kind] })
	}
	return printRows(rows)
}

func (s *session) raceOverdue() error {
	const allowedMilliseconds = 50
	program, err := s.build(".", "./programs/overdue")
	if err != nil {
		return err
	}
	c := &contestant{name: "Tenure", command: []string{program}}
	if err := s.race(c); err != nil {
		return err
	}
	latest := slices.Max(printed("delay").each(c))
	fmt.Printf("the latest in any round: %.1f ms after the deadline%s\n", latest, atMost(allowedMilliseconds).judge(latest))
	return nil
}
