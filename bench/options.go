package main

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// options are the flags.
type options struct {
	rounds        int
	withGopherLua bool
	baseline      string
	scales        []scale
	kinds         []string
}

func parseOptions() options {
	allKinds := slices.Concat(usualKinds, unfriendlyKinds)
	o := options{scales: []scale{smallScale, 3, largeScale}, kinds: allKinds}
	flag.IntVar(&o.rounds, "rounds", 5, "how many times each contestant runs")
	flag.BoolVar(&o.withGopherLua, "gopher-lua", false, "run gopher-lua in the awfy suite too, which takes minutes a round")
	flag.StringVar(&o.baseline, "baseline", "", "a `checkout` of another version of Tenure, to run beside this one")
	flag.Func("scales", "the pauses suite's `sizes` of heap, in units of 100 MiB (default 1,3,10)", func(list string) error {
		o.scales = nil
		for item := range strings.SplitSeq(list, ",") {
			n, err := strconv.Atoi(item)
			if err != nil || n < 1 {
				return fmt.Errorf("%q is not a positive whole number", item)
			}
			o.scales = append(o.scales, scale(n))
		}
		return nil
	})
	flag.Func("kinds", "the pauses suite's `kinds` of work (default "+strings.Join(allKinds, ",")+")", func(list string) error {
		asked := strings.Split(list, ",")
		for _, kind := range asked {
			if !slices.Contains(allKinds, kind) {
				return fmt.Errorf("there is no kind %q", kind)
			}
		}
		o.kinds = slices.DeleteFunc(slices.Clone(allKinds), func(kind string) bool { return !slices.Contains(asked, kind) })
		return nil
	})
	flag.Parse()
	return o
}
