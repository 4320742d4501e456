package metrics_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/metrics"
	"github.com/tenure/tenure/stats"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

// total adds up the samples of one metric, counting a histogram's observations. After a space, the
// name may have a value that one of a sample's labels must have.
func total(c *metrics.Collector, name string) (sum float64) {
	name, value, _ := strings.Cut(name, " ")
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(c)
	for _, family := range must(registry.Gather()) {
		for _, m := range family.GetMetric() {
			matches := value == ""
			for _, label := range m.GetLabel() {
				matches = matches || label.GetValue() == value
			}
			if matches && family.GetName() == name {
				sum += m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
			}
		}
	}
	return sum
}

// serve makes a heap that allocates 1,008 bytes, pins them, is refused once and collects once.
func serve(c *metrics.Collector, group string) *tenure.Heap {
	heap := must(tenure.New(tenure.Config{Limit: tenure.MiB}))
	check(c.Add(group, heap))
	check(c.Add(group, heap))
	check(must(heap.NewThread("request")).Do(func(s tenure.Scope) error {
		must(s.NewString(string(make([]byte, 1000)))).Pin()
		if _, err := s.Charge(tenure.GiB, "too much"); !errors.Is(err, tenure.ErrOutOfMemory) {
			return fmt.Errorf("a charge above the limit gave %w", err)
		}
		return s.Collect(0)
	}))
	return heap
}

func registered(c *metrics.Collector) *prometheus.Registry {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(c)
	return registry
}

func countSeries(c *metrics.Collector) (n int) {
	for _, family := range must(registered(c).Gather()) {
		n += len(family.GetMetric())
	}
	return n
}

func expect(t *testing.T, c *metrics.Collector, want map[string]float64) {
	t.Helper()
	for name, n := range want {
		if got := total(c, "tenure_"+name); got != n {
			t.Errorf("%s is %v, want %v", name, got, n)
		}
	}
}

func TestCountersOutliveHeapsAndMakeNoNewSeries(t *testing.T) {
	c := metrics.NewCollector()
	first := serve(c, "api")
	expect(t, c, map[string]float64{"heaps": 1, "threads": 1, "limit_bytes": 1 << 20, "pinned_objects": 1, "pinned_bytes": 1008})
	series := countSeries(c)
	check(first.Close())
	var group sync.WaitGroup
	for range 9 {
		group.Go(func() { check(serve(c, "api").Close()) })
		total(c, "")
	}
	group.Wait()
	expect(t, c, map[string]float64{
		"heaps": 0, "committed_bytes": 0, "collections_total": 10, "explicit_collections_total": 10,
		"refusals_total": 10, "allocated_bytes_total": 10080, "pause_seconds": 10,
	})
	if now := countSeries(c); now != series {
		t.Errorf("%d series became %d", series, now)
	}
	if problems := must(promlint.NewWithMetricFamilies(must(registered(c).Gather())).Lint()); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestSlicesCountAsOneCycleAndAsNoWholeHeapPause(t *testing.T) {
	c := metrics.NewCollector()
	state := must(lua.New(lua.Options{Heap: tenure.Config{StressEvery: 1 << 30}})) // for small slices
	heap := state.Heap()
	check(c.Add("api", heap))
	var stage stats.Stage
	var slices, paused float64
	must(heap.Subscribe(func(e stats.Event) { stage, slices, paused = e.Stage, slices+1, paused+e.Total.Seconds() }))

	check(heap.Run(stats.OpSlice))
	expect(t, c, map[string]float64{"cycles_under_way": 1, "cycles_total": 0})
	for stage != stats.StageIdle {
		check(heap.Run(stats.OpSlice))
	}
	expect(t, c, map[string]float64{
		"cycles_under_way": 0, "cycles_total finished": 1, "cycle_seconds": 1,
		"collections_total slice": slices, "pause_seconds incremental": slices, "collections_total 2": 0, "pause_seconds 2": 0,
	})
	check(heap.Run(stats.OpSlice))
	check(heap.Run(stats.OpFull))
	check(state.Close(t.Context()))
	expect(t, c, map[string]float64{"cycles_total overtaken": 1, "cycle_seconds": 2, "collections_total 2": 1, "pause_seconds 2": 1})
	if phases := total(c, "tenure_pause_phase_seconds_total"); math.Abs(phases-paused) > 1e-9 {
		t.Errorf("pauses of %v s have phases of %v s", paused, phases)
	}
}

func TestDroppedHeapIsNotKeptAlive(t *testing.T) {
	c := metrics.NewCollector()
	before := total(c, "tenure_dropped_heaps_total")
	serve(c, "careless")
	for start := time.Now(); total(c, "tenure_heaps") > 0 || total(c, "tenure_dropped_heaps_total") == before; runtime.GC() {
		if time.Since(start) > 20*time.Second {
			t.Fatal("the heap was never released")
		}
	}
	expect(t, c, map[string]float64{"collections_total": 1, "allocated_bytes_total": 1008})
}

func TestBudgetsAndOddNames(t *testing.T) {
	c := metrics.NewCollector()
	check(c.AddBudget("a \"b\"\n", must(tenure.NewBudget(8*tenure.MiB))))
	expect(t, c, map[string]float64{"budget_bytes": 8 << 20})
	heap := serve(c, "}\n{")
	if c.Add("\xff", heap) == nil {
		t.Error("a name that is not UTF-8 was accepted")
	}
	if c.Add("none", nil) == nil || c.AddBudget("none", nil) == nil {
		t.Error("nil was accepted")
	}
	check(heap.Close())
	if err := c.Add("late", heap); !errors.Is(err, tenure.ErrClosed) {
		t.Errorf("adding a closed heap gave %v", err)
	}
	expect(t, c, map[string]float64{"heaps": 0, "collections_total": 1})
}

func TestAHeapThatNeverCollectsCountsWhatItAllocated(t *testing.T) {
	c := metrics.NewCollector()
	for i := 1.0; i <= 4; i++ {
		heap := must(tenure.New(tenure.Config{Limit: tenure.MiB}))
		check(c.Add("requests", heap))
		check(heap.Do(func(s tenure.Scope) error {
			_, err := s.NewString(string(make([]byte, 1000)))
			return err
		}))
		if i > 2 && total(c, "tenure_allocated_bytes_total") != 1008*i {
			t.Errorf("while heap %v is idle: %v", i, total(c, "tenure_allocated_bytes_total"))
		}
		if check(heap.Close()); total(c, "tenure_allocated_bytes_total") != 1008*i {
			t.Errorf("once heap %v has closed: %v", i, total(c, "tenure_allocated_bytes_total"))
		}
	}
}
