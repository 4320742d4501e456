package export

import "github.com/tenure/tenure/trace"

// Totals is a trace.Sink that gathers a Heap. The zero value is ready.
type Totals struct {
	trace.Tally
	heap Heap
}

// Write takes a record.
func (t *Totals) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Start:
		t.heap.Start, t.heap.Interval = r.Time, r.Sample
	case *trace.Interval:
		t.heap.Duration += r.Elapsed
	}
	return t.Tally.Write(r)
}

// Heap gives what the records so far add up to.
func (t *Totals) Heap() Heap {
	heap := t.heap
	heap.Sites = t.Sites()
	return heap
}
