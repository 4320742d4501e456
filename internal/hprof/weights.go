package hprof

import (
	"fmt"
	"math"

	"github.com/tenure/tenure/internal/graph"
)

// HPROF has no word for a sample. An export says how many objects each one with a trace stands for in a
// static long of its class of frames, so that a line's share is still known when it is read back.
const (
	guestClass  = "tenure/Guest"
	weightField = "<weight of trace %d>"
	weightOfOne = 1 << 10
)

type weight struct {
	field string
	value uint64
}

func weightsOf(g *graph.Graph) (weights []weight) {
	tracked, estimated := make([]float64, len(g.Sites)), make([]float64, len(g.Sites))
	for n := range g.Len() {
		tracked[g.SiteOf(n)] += float64(g.Size(n))
		estimated[g.SiteOf(n)] += float64(g.Size(n)) * g.StandsFor(n)
	}
	for site := range g.Sites {
		if estimated[site] > tracked[site] && len(weights) < math.MaxUint16 {
			weights = append(weights, weight{fmt.Sprintf(weightField, firstTrace+serial(site)), uint64(weightOfOne * estimated[site] / tracked[site])})
		}
	}
	return weights
}

// weights gives what the objects of each trace stand for, if the dump is an export of samples.
func (c *catalogue) weights() map[serial]float64 {
	weights := map[serial]float64{}
	for _, k := range c.classOrder {
		if c.texts[c.classNames[k.id]] != guestClass {
			continue
		}
		for _, n := range k.numbers {
			var trace serial
			if _, err := fmt.Sscanf(c.texts[n.name], weightField, &trace); err == nil {
				weights[trace] = float64(n.value) / weightOfOne
			}
		}
	}
	return weights
}
