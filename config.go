package tenure

import (
	"time"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Units of memory.
const (
	KiB = stats.KiB
	MiB = stats.MiB
	GiB = stats.GiB
)

// Config sets a heap up. The zero Config gives a heap that can grow to 4 GiB.
type Config struct {
	// Limit bounds the heap's real memory: its pages, its side tables, and the Go memory that is
	// charged to it. It is at least 256 KiB. Zero means the ceiling.
	Limit stats.Bytes
	// Ceiling is the highest limit that the heap can ever be given, and sets the address space
	// that it reserves (see Reserved). Zero means four times Limit, or 4 GiB; or less, where the
	// system refuses that much. The most is 256 GiB.
	Ceiling stats.Bytes
	// Nursery is the nursery's largest size, from 16 KiB to 128 MiB. Zero means 4 MiB. It is
	// never more than a sixteenth of the ceiling, and shrinks near the limit. See also
	// SetStartupLimits.
	Nursery stats.Bytes
	// Budget, if set, is memory that this heap shares with others.
	Budget *Budget

	// NearLimit is asked before a request is refused for the limit. It returns a new limit, up to
	// the ceiling; any that is no higher lets the refusal stand. It runs with the threads stopped,
	// and may call nothing on the heap but Stats.
	NearLimit func(stats.Refusal) stats.Bytes

	// StallTime is how long a thread may keep a collection waiting. Zero means five seconds.
	// After it, a call on the Heap fails with ErrStalled; a collection that another thread
	// needs calls Stalled, and goes on waiting.
	StallTime time.Duration
	// Stalled names such a thread. By default it writes to the standard logger. It may call
	// nothing on the heap but Stats.
	Stalled func(thread stats.Thread, waited time.Duration)

	// StressEvery, if positive, collects every so many allocations, in varying operations.
	StressEvery int
	// Verify checks the whole heap before and after each collection, and panics with the name of
	// a broken invariant. Both are for a runtime's own tests.
	Verify bool
}

// Reserved gives the address space that a heap made with c would ask for: 2 to 2.4 times its
// ceiling, and more if that is only a few MiB.
func (c Config) Reserved() (stats.Bytes, error) { return c.core().Reserved() }

func (c Config) core() gc.Config {
	segment, nursery := withinStartupLimits(c.Nursery)
	return gc.Config{
		Limit: c.Limit, Ceiling: c.Ceiling, Segment: segment, Nursery: nursery, Budget: (*gc.Budget)(c.Budget),
		NearLimit: c.NearLimit, StallTime: c.StallTime, Stalled: c.Stalled,
		StressEvery: c.StressEvery, Verify: c.Verify,
	}
}

func init() {
	bridge.Config = func(config any) gc.Config { return config.(Config).core() }
}
