package trace

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenure/tenure/stats"
)

// MinRing is the size of the smallest Ring.
const MinRing = 4 * stats.KiB

// Ring is a flight recorder: a Sink that holds the latest events, encoded, in a fixed amount of
// memory. It keeps the Start and the definitions apart, and never drops them. It takes no snapshot,
// since a part of one is of no use. It is for one goroutine at a time.
type Ring struct {
	capacity    int
	start       *Start
	definitions Definitions
	codec       codec

	blocks []ringBlock // oldest first
	held   int         // bytes in them
	now    moment      // after the last event
	opened moment      // before the block that is being filled
	mark   ringMark    // of the last Drain
	err    error
}

// moment is a place in the whole sequence of events.
type moment struct {
	events  int64
	elapsed time.Duration
}

type ringBlock struct {
	from moment
	data []byte
}

// ringMark says how much a sink has had.
type ringMark struct {
	moment
	started                  bool
	functions, types, stacks int
}

// NewRing makes a ring that holds size bytes of events, or MinRing if that is more.
func NewRing(size stats.Bytes) *Ring {
	r := &Ring{capacity: int(max(size, MinRing))}
	r.codec.definitions = &r.definitions
	return r
}

// Write adds a record, and drops the oldest events to make room.
func (r *Ring) Write(record Record) error {
	if r.err == nil {
		if err := r.add(record); err != nil {
			r.err = fmt.Errorf("trace: bad %v record: %w", record.Kind(), err)
		}
	}
	return r.err
}

func (r *Ring) add(record Record) error {
	if record.Kind() != KindObject && r.codec.tryEncode(record) {
		r.count()
		return nil
	}
	if err := r.definitions.Write(record); err != nil {
		return err
	}
	switch record := record.(type) {
	case *Function, *Type, *Stack:
		return nil
	case *Start:
		r.start = new(*record)
		return nil
	case *Snapshot, *Root, *Object, *References, *SnapshotEnd:
		return errors.New("a ring holds no snapshot")
	case *Interval:
		r.now.elapsed += record.Elapsed
	}
	err := r.codec.encode(record)
	r.count()
	return err
}

func (r *Ring) count() {
	if r.now.events++; len(r.codec.data) >= r.blockSize() {
		r.endBlock()
	}
}

func (r *Ring) blockSize() int { return min(r.capacity/16, blockTarget) }

func (r *Ring) endBlock() {
	if len(r.codec.data) == 0 {
		return
	}
	r.blocks = append(r.blocks, ringBlock{r.opened, slices.Clone(r.codec.data)})
	r.held += len(r.codec.data)
	for r.held+r.blockSize() > r.capacity {
		r.held -= len(r.blocks[0].data)
		r.blocks[0], r.blocks = ringBlock{}, r.blocks[1:]
	}
	r.opened, r.codec.data = r.now, r.codec.data[:0]
	r.codec.startBlock()
}

// Replay gives sink all that the ring holds: the Start, the definitions, a Dropped and an Interval
// for any events that are gone, and the others. It reports whether any are gone; the caller should
// then add a SiteTotal for each site.
func (r *Ring) Replay(sink Sink) (dropped bool, err error) { return r.replay(sink, new(ringMark)) }

// Drain is Replay for what has come since the last Drain, so that one sink can take them all.
func (r *Ring) Drain(sink Sink) (dropped bool, err error) { return r.replay(sink, &r.mark) }

func (r *Ring) replay(sink Sink, mark *ringMark) (dropped bool, err error) {
	if r.err != nil {
		return false, r.err
	}
	r.endBlock()
	write := func(record Record) {
		if err == nil {
			err = sink.Write(record)
		}
	}
	d := &r.definitions
	if r.start != nil && !mark.started {
		write(new(*r.start))
	}
	for _, f := range d.Functions[mark.functions:] {
		write(&f)
	}
	for _, t := range d.Types[mark.types:] {
		write(&t)
	}
	for _, s := range d.Stacks[mark.stacks:] {
		write(&s)
	}
	blocks, first := r.blocks, r.now
	for len(blocks) > 0 && blocks[0].from.events < mark.events {
		blocks = blocks[1:]
	}
	if len(blocks) > 0 {
		first = blocks[0].from
	}
	if dropped = first.events > mark.events; dropped {
		write(&Dropped{first.events - mark.events})
		write(&Interval{first.elapsed - mark.elapsed})
	}
	decoder, into := codec{decoding: true, definitions: d}, newRecords()
	for _, block := range blocks {
		decoder.startBlock()
		for len(block.data) > 0 && err == nil {
			var record Record
			record, err = decoder.decode(&block.data, &into)
			write(record)
		}
	}
	*mark = ringMark{r.now, r.start != nil, len(d.Functions), len(d.Types), len(d.Stacks)}
	return dropped, err
}
