package graph

import (
	"context"
	"errors"
	"unsafe"

	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/stats"
)

// ErrAllowance reports that a graph does not fit in Options.Allowance.
var ErrAllowance = errors.New("the object graph does not fit in the memory allowance")

// Options bound the work on one graph, and report on it.
type Options struct {
	// Allowance bounds the graph and its analysis together. Zero is no bound.
	Allowance stats.Bytes
	// Progress, if it is not nil, is called often with a phase and the part of it that is done, 0 to 1.
	Progress func(phase string, done float64)
}

// job is the memory and the time that one graph may use. When either runs out it panics with
// abandoned, which keeps error checks out of the inner loops.
type job struct {
	ctx context.Context
	Options
	used stats.Bytes
	free []*page
	slab []page // never used yet

	phase       string
	done, total int
}

type abandoned struct{ err error }

// Catch, deferred, turns the end of a job's time or memory into an error. A loader needs it where it
// uses a Builder beneath code that must not be unwound.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abandoned:
		*err = r.err
	default:
		panic(r)
	}
}

func (j *job) charge(n stats.Bytes) {
	if j.used += n; j.Allowance > 0 && j.used > j.Allowance {
		panic(abandoned{ErrAllowance})
	}
}

func (j *job) newPage() *page {
	if n := len(j.free); n > 0 {
		p := j.free[n-1]
		j.free = j.free[:n-1]
		clear(p[:])
		return p
	}
	j.charge(pageBytes)
	if j.Allowance > 0 || j.used < slabBytes {
		return new(page)
	}
	if len(j.slab) == 0 {
		j.slab = newSlab()
	}
	p := &j.slab[0]
	j.slab = j.slab[1:]
	return p
}

const slabBytes = 8 << 20

// newSlab asks for huge pages: a large graph is walked at random, and misses the TLB at most steps.
func newSlab() []page {
	slab := make([]page, slabBytes/unsafe.Sizeof(page{}))
	osmem.AdviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&slab[0])), slabBytes), true)
	return slab
}

// begin starts a phase of about total ticks. One with no name is not reported.
func (j *job) begin(phase string, total int) {
	j.phase, j.done, j.total = phase, 0, max(total, 1)
	j.poll()
}

func (j *job) tick() {
	if j.done++; j.done&(1<<15-1) == 0 {
		j.poll()
	}
}

func (j *job) poll() {
	if err := j.ctx.Err(); err != nil {
		panic(abandoned{err})
	}
	if j.Progress != nil && j.phase != "" {
		j.Progress(j.phase, min(1, float64(j.done)/float64(j.total)))
	}
}
