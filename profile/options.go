package profile

import (
	"errors"
	"fmt"
	"io"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// The default interval between samples is a share of the limit, within bounds.
const (
	samplesAtLimit   = 512
	minDefaultSample = stats.KiB
	maxDefaultSample = 64 * stats.KiB
	maxSample        = stats.GiB
)

// Options sets a profile up. The zero Options samples, and keeps totals and no trace.
//
// Trace, Sink and OnError are called one at a time, from the heap's threads, often with the others
// stopped, and from a timer. They must not call the heap or the profile.
type Options struct {
	// Name goes in the trace, to tell it from others.
	Name string

	// Exact tracks every object. Otherwise Sample is the mean number of bytes between samples, at
	// most 1 GiB. Zero means 1/512 of the heap's limit, between 1 KiB and 64 KiB.
	Exact  bool
	Sample stats.Bytes

	// Trace receives the trace, at least once a second.
	Trace io.Writer
	// Ring, if it is not zero, is the size of a flight recorder that holds the latest events. Trace
	// then receives them only before each snapshot and at the end. Dump gives them to any sink.
	Ring stats.Bytes
	// Sink receives each record as it happens: this is how to subscribe to the object map's events.
	Sink trace.Sink

	// OnError is told at once when Trace or Sink fails. That one gets nothing more, and all else goes on.
	OnError func(error)
}

// Validate reports what Start would refuse in the options.
func (o Options) Validate() error {
	switch {
	case o.Exact && o.Sample != 0:
		return errors.New("profile: Exact and Sample exclude each other")
	case o.Sample < 0 || o.Sample > maxSample:
		return fmt.Errorf("profile: a sampling interval of %v is not between 1 B and %v", o.Sample, maxSample)
	case o.Ring != 0 && o.Ring < trace.MinRing:
		return fmt.Errorf("profile: a ring of %v is below the smallest, %v", o.Ring, trace.MinRing)
	}
	return nil
}

// intervalFor gives the mean bytes between samples under a limit, or 0 in exact mode.
func (o Options) intervalFor(limit stats.Bytes) stats.Bytes {
	if o.Exact || o.Sample != 0 {
		return o.Sample
	}
	return min(max(limit/samplesAtLimit, minDefaultSample), maxDefaultSample)
}
