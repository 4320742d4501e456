// Package metrics reports heaps and budgets to Prometheus.
//
// Heaps are labelled by a group name that they share, and a group's counters outlive its heaps, so
// a heap for each request makes no new series. Gauges are sums over a group's open heaps.
package metrics

import (
	"fmt"
	"maps"
	"sync"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenure/tenure"
)

// Collector is a prometheus.Collector. Make one with NewCollector, register it, and add heaps to it.
type Collector struct {
	pauses, cycles *prometheus.HistogramVec

	mu      sync.Mutex
	groups  map[string]*group
	budgets map[string]*tenure.Budget
}

// NewCollector makes a collector that follows nothing yet.
func NewCollector() *Collector {
	return &Collector{
		groups: map[string]*group{}, budgets: map[string]*tenure.Budget{},
		pauses: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tenure_pause_seconds", Help: "How long collections and slices kept the threads stopped.",
			Buckets: prometheus.ExponentialBuckets(10e-6, 4, 10),
		}, []string{"group", "generation"}),
		cycles: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tenure_cycle_seconds", Help: "How long incremental cycles lasted, with the program's time between their slices.",
			Buckets: prometheus.ExponentialBuckets(0.01, 4, 8),
		}, []string{"group"}),
	}
}

// check refuses at once what would otherwise fail every later scrape.
func check(name string, isNil bool) error {
	if isNil {
		return fmt.Errorf("metrics: what is added under the name %q is nil", name)
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("metrics: the name %q is not UTF-8", name)
	}
	return nil
}

// Add follows a heap until it is closed or dropped, and does not keep it alive. Adding it to the same
// group again changes nothing. Like most calls on a Heap, it is not for use inside a scope.
func (c *Collector) Add(groupName string, h *tenure.Heap) error {
	if err := check(groupName, h == nil); err != nil {
		return err
	}
	c.mu.Lock()
	g := c.groups[groupName]
	if g == nil {
		g = newGroup(groupName, c.pauses, c.cycles)
		c.groups[groupName] = g
	}
	c.mu.Unlock()
	return g.add(h)
}

// AddBudget reports a budget under a name, in place of any that had that name.
func (c *Collector) AddBudget(name string, b *tenure.Budget) error {
	if err := check(name, b == nil); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budgets[name] = b
	return nil
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	c.pauses.Describe(out)
	c.cycles.Describe(out)
	for _, s := range allSeries {
		out <- s.desc
	}
}

// Collect implements prometheus.Collector. It waits for collections under way, but for no thread.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	groups, budgets := maps.Clone(c.groups), maps.Clone(c.budgets)
	c.mu.Unlock()
	c.pauses.Collect(out)
	c.cycles.Collect(out)
	for name, g := range groups {
		g.read().report(out, name)
	}
	for name, b := range budgets {
		budgetSize.send(out, int64(b.Size()), name)
		budgetCommitted.send(out, int64(b.Committed()), name)
	}
	droppedHeaps.send(out, tenure.DroppedHeaps())
}
