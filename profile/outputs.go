package profile

import (
	"errors"
	"fmt"
	"time"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

const (
	flushAfter = 500 * time.Millisecond
	gaugeEvery = time.Second
)

// outputs are where records go. Each is nil if it was not asked for, or has failed.
type outputs struct {
	writer     *trace.Writer
	ring       *trace.Ring // takes the events in place of writer
	sink       trace.Sink
	wantEvents bool
	err        error
}

// clock has a timer only while records wait to be flushed, so that an idle profile keeps nothing
// running, and a heap that is dropped can be released.
type clock struct {
	last, gauged time.Time
	timer        *time.Timer
}

func (c *clock) stop() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}

func newOutputs(options Options) outputs {
	o := outputs{sink: options.Sink}
	if options.Trace != nil {
		o.writer = trace.NewWriter(guardedWriter{options.Trace})
	}
	if options.Ring != 0 {
		o.ring = trace.NewRing(options.Ring)
	}
	o.update()
	return o
}

func (o *outputs) update() { o.wantEvents = o.writer != nil || o.ring != nil || o.sink != nil }

func (o *outputs) wantSnapshots() bool { return o.writer != nil || o.sink != nil }

// emit records a definition or an event.
func (p *Profile) emit(r trace.Record) {
	o := &p.outputs
	if o.ring != nil {
		_ = o.ring.Write(r) // it refuses only malformed records, and Drain would say so
	} else if o.writer != nil {
		if err := o.writer.Write(r); err != nil {
			p.checkWriter(err)
		}
	}
	if o.sink != nil {
		p.toSink(r)
	}
	if p.clock.timer == nil && o.wantEvents {
		p.clock.timer = time.AfterFunc(flushAfter, p.onTimer)
	}
}

// pastRing takes the records of a snapshot, which no ring holds.
type pastRing Profile

func (sink *pastRing) Write(r trace.Record) error {
	p := (*Profile)(sink)
	if w := p.outputs.writer; w != nil {
		p.checkWriter(w.Write(r))
	}
	if p.outputs.sink != nil {
		p.toSink(r)
	}
	if !p.outputs.wantSnapshots() {
		return p.outputs.err
	}
	return nil
}

func (p *Profile) toSink(r trace.Record) {
	if err := (guardedSink{p.outputs.sink}).Write(r); err != nil {
		p.outputs.sink = nil
		p.fail(fmt.Errorf("the sink gets no more records: %w", err))
	}
}

func (p *Profile) checkWriter(err error) {
	if err != nil {
		p.outputs.writer = nil
		p.fail(fmt.Errorf("the recording has stopped: %w", err))
	}
}

func (p *Profile) fail(err error) {
	p.outputs.err = errors.Join(p.outputs.err, err)
	if p.outputs.update(); p.options.OnError != nil {
		panicked := guard(func() error { p.options.OnError(err); return nil })
		p.outputs.err = errors.Join(p.outputs.err, panicked)
	}
}

// tick records the time that has passed.
func (p *Profile) tick() {
	now := time.Now()
	p.emit(&trace.Interval{Elapsed: now.Sub(p.clock.last)})
	p.clock.last = now
}

func (p *Profile) onTimer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.heap == nil {
		return
	}
	p.tick()
	if heap, err := p.heap.Stats(stats.WantMemory); err == nil { // Stats waits for nothing
		m := heap.Memory
		m.Generations[2] += m.LargeObjects
		p.emit(&trace.Generations{Sizes: m.Generations, Committed: m.Committed, Limit: m.Limit})
	}
	p.flush()
}

func (p *Profile) flush() {
	if w := p.outputs.writer; w != nil {
		p.checkWriter(w.Flush())
	}
	p.clock.stop()
}

// drainRing brings the writer up to date.
func (p *Profile) drainRing() {
	o := &p.outputs
	if o.ring == nil || o.writer == nil {
		return
	}
	_, err := o.ring.Drain(o.writer)
	// Even with nothing dropped now, a reader may not know the objects that these events freed.
	p.sites.eachTotal(func(total *trace.SiteTotal) {
		if err == nil {
			err = o.writer.Write(total)
		}
	})
	p.checkWriter(err)
}

// closeOutputs keeps the ring, for Dump.
func (p *Profile) closeOutputs() {
	o := &p.outputs
	if p.drainRing(); o.writer != nil {
		p.checkWriter(o.writer.Close())
	}
	o.writer, o.sink, o.wantEvents = nil, nil, false
	p.options.Trace, p.options.Sink = nil, nil
}
