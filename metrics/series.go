package metrics

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

type series struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

var allSeries []series

func declare(kind prometheus.ValueType, name, help string, labels ...string) series {
	s := series{prometheus.NewDesc("tenure_"+name, help, labels, nil), kind}
	allSeries = append(allSeries, s)
	return s
}

func (s series) send(out chan<- prometheus.Metric, value int64, labels ...string) {
	out <- prometheus.MustNewConstMetric(s.desc, s.kind, float64(value), labels...)
}

func (s series) sendSeconds(out chan<- prometheus.Metric, value time.Duration, labels ...string) {
	out <- prometheus.MustNewConstMetric(s.desc, s.kind, value.Seconds(), labels...)
}

// generationOf gives an operation's label. Slices have their own, so that 2 means the whole heap at once.
func generationOf(op stats.Operation) string {
	if op == stats.OpSlice {
		return "incremental"
	}
	return strconv.Itoa(op.Generation())
}

const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue

var (
	collections = declare(counter, "collections_total", "Collections and slices of cycles, by operation and the oldest generation collected.", "group", "operation", "generation")
	phases      = declare(counter, "pause_phase_seconds_total", "How long the threads were stopped, by phase.", "group", "phase")
	cycles      = declare(counter, "cycles_total", "Incremental cycles that finished, or that a whole-heap pause overtook.", "group", "outcome")
	explicit    = declare(counter, "explicit_collections_total", "Collections that the host or the guest asked for.", "group")
	refusals    = declare(counter, "refusals_total", "Requests refused for lack of memory.", "group")
	allocated   = declare(counter, "allocated_bytes_total", "Bytes allocated.", "group")
	promoted    = declare(counter, "promoted_bytes_total", "Bytes promoted out of a generation.", "group", "generation")

	heaps         = declare(gauge, "heaps", "Open heaps.", "group")
	stages        = declare(gauge, "cycles_under_way", "Heaps that are in a cycle, by its stage.", "group", "stage")
	threads       = declare(gauge, "threads", "Open threads.", "group")
	committed     = declare(gauge, "committed_bytes", "Memory that counts against the limits.", "group")
	reserved      = declare(gauge, "reserved_bytes", "Address space.", "group")
	charged       = declare(gauge, "charged_bytes", "Go memory held for the guests.", "group")
	limit         = declare(gauge, "limit_bytes", "The sum of the limits.", "group")
	generations   = declare(gauge, "generation_bytes", "Bytes of objects, without the large ones.", "group", "generation")
	largeObjects  = declare(gauge, "large_object_bytes", "Bytes of large objects.", "group")
	pinnedObjects = declare(gauge, "pinned_objects", "Objects pinned in each heap's last collection.", "group")
	pinnedBytes   = declare(gauge, "pinned_bytes", "Bytes pinned in each heap's last collection.", "group")

	budgetSize      = declare(gauge, "budget_bytes", "The size of a shared budget.", "budget")
	budgetCommitted = declare(gauge, "budget_committed_bytes", "Memory of a budget's heaps and pool.", "budget")
	droppedHeaps    = declare(counter, "dropped_heaps_total", "Heaps that became unreachable without Close.")
)

// totals is a sum over heaps.
type totals struct {
	stats.Counts
	stats.Memory
	heaps, threads, pinnedObjects   int64
	pinnedBytes                     stats.Bytes
	phases                          pause.Phases
	finishedCycles, overtakenCycles int64
	stages                          [pause.Stages]int64
}

func (t *totals) addCounters(m *member) {
	for op, n := range m.last.Counts.Operations {
		t.Operations[op] += n
	}
	for generation, n := range m.last.Memory.Promoted {
		t.Promoted[generation] += n
	}
	t.Explicit += m.last.Counts.Explicit
	t.Refusals += m.last.Counts.Refusals
	t.Allocated += m.last.Memory.Allocated
}

func (t *totals) addGauges(m *member) {
	memory := &m.last.Memory
	for generation, n := range memory.Generations {
		t.Memory.Generations[generation] += n
	}
	t.heaps++
	t.stages[m.cycles.Cycle.Stage]++
	t.Committed += memory.Committed
	t.Reserved += memory.Reserved
	t.Charged += memory.Charged
	t.Limit += memory.Limit
	t.LargeObjects += memory.LargeObjects
	t.pinnedObjects += int64(m.pinnedObjects)
	t.pinnedBytes += m.pinnedBytes
}

func (t *totals) report(out chan<- prometheus.Metric, group string) {
	for op := range stats.Operation(stats.Operations) {
		collections.send(out, t.Operations[op], group, op.String(), generationOf(op))
	}
	for phase := range pause.Unexplained {
		phases.sendSeconds(out, t.phases[phase], group, phase.Key())
	}
	for stage := stats.StageMarking; stage < pause.Stages; stage++ {
		stages.send(out, t.stages[stage], group, stage.String())
	}
	cycles.send(out, t.finishedCycles, group, pause.Finished)
	cycles.send(out, t.overtakenCycles, group, pause.Overtaken)
	for generation, n := range t.Promoted {
		promoted.send(out, int64(n), group, strconv.Itoa(generation))
	}
	for generation, n := range t.Memory.Generations {
		generations.send(out, int64(n), group, strconv.Itoa(generation))
	}
	explicit.send(out, t.Explicit, group)
	refusals.send(out, t.Refusals, group)
	allocated.send(out, int64(t.Allocated), group)
	heaps.send(out, t.heaps, group)
	threads.send(out, t.threads, group)
	committed.send(out, int64(t.Committed), group)
	reserved.send(out, int64(t.Reserved), group)
	charged.send(out, int64(t.Charged), group)
	limit.send(out, int64(t.Limit), group)
	largeObjects.send(out, int64(t.LargeObjects), group)
	pinnedObjects.send(out, t.pinnedObjects, group)
	pinnedBytes.send(out, int64(t.pinnedBytes), group)
}
