package gc

import (
	"cmp"
	"fmt"
	"log"
	"sort"
	"time"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// Bounds and defaults of a configuration.
const (
	MinLimit   = 256 * stats.KiB
	MaxCeiling = stats.Bytes(space.MaxCeiling)
	MinNursery = 16 * stats.KiB
	MaxNursery = stats.Bytes(space.MaxNursery)

	defaultCeiling   = 4 * stats.GiB
	leastCeiling     = 4 * stats.MiB // that a default steps down to, where no limit is given
	defaultNursery   = 4 * stats.MiB
	defaultSegment   = stats.MiB
	defaultStallTime = 5 * time.Second
)

// Config is tenure.Config, which documents it.
type Config struct {
	Limit, Ceiling   stats.Bytes
	Nursery, Segment stats.Bytes
	Budget           *Budget
	NearLimit        func(stats.Refusal) stats.Bytes
	StallTime        time.Duration
	Stalled          func(stats.Thread, time.Duration)
	StressEvery      int
	Verify           bool
}

// resolve checks c and fills in its defaults.
func (c Config) resolve() (Config, error) {
	switch {
	case min(c.Limit, c.Ceiling, c.Nursery, c.Segment) < 0 || c.StressEvery < 0 || c.StallTime < 0:
		return c, fmt.Errorf("%w: a size, a count or a time is negative", ErrBadConfig)
	case max(c.Limit, c.Ceiling) > MaxCeiling:
		return c, fmt.Errorf("%w: a heap holds at most %v", ErrBadConfig, MaxCeiling)
	case c.Nursery != 0 && (c.Nursery < MinNursery || c.Nursery > MaxNursery):
		return c, fmt.Errorf("%w: a nursery of %v is not between %v and %v", ErrBadConfig, c.Nursery, MinNursery, MaxNursery)
	}
	c.Ceiling = cmp.Or(c.Ceiling, min(4*c.Limit, MaxCeiling), defaultCeiling)
	c.Limit = cmp.Or(c.Limit, c.Ceiling)
	if c.Limit < MinLimit {
		return c, fmt.Errorf("%w: a limit of %v is below the smallest, %v", ErrBadConfig, c.Limit, MinLimit)
	}
	if c.Limit > c.Ceiling {
		return c, aboveCeiling(c.Limit, c.Ceiling)
	}
	c.Nursery = min(cmp.Or(c.Nursery, defaultNursery), c.Ceiling/16)
	c.Segment = cmp.Or(c.Segment, defaultSegment)
	c.StallTime = cmp.Or(c.StallTime, defaultStallTime)
	if c.Stalled == nil {
		c.Stalled = func(t stats.Thread, waited time.Duration) { log.Print(stallError(t, waited)) }
	}
	return c, nil
}

func (c Config) geometry() space.Geometry {
	return space.Geometry{Ceiling: size(c.Ceiling), Nursery: object.AlignDown(size(c.Nursery), space.BitmapSpan)}
}

// Reserved gives the address space that a heap made with c takes.
func (c Config) Reserved() (stats.Bytes, error) {
	c, err := c.resolve()
	if err != nil {
		return 0, err
	}
	return stats.Bytes(c.geometry().Reserved()), nil
}

// reserve resolves c, and maps its spaces. Where the system refuses a default ceiling it steps down to a
// third of what could be had, since Go and other heaps need address space too, but not below the limit.
func (c Config) reserve() (Config, *space.Spaces, error) {
	resolved, err := c.resolve()
	if err != nil {
		return c, nil, err
	}
	spaces, err := c.Budget.spaces(resolved.geometry())
	if err != nil && c.Ceiling == 0 {
		c.Ceiling = max(HighestCeiling(resolved.Ceiling, c.Nursery)/3, cmp.Or(c.Limit, leastCeiling))
		return c.reserve()
	}
	if err != nil {
		return c, nil, fmt.Errorf("tenure: cannot reserve %v of address space for a ceiling of %v: %w",
			stats.Bytes(resolved.geometry().Reserved()), resolved.Ceiling, err)
	}
	return resolved, spaces, nil
}

// HighestCeiling gives most if the system would reserve a heap of that ceiling now, and otherwise the
// highest that it would, in whole MiB.
func HighestCeiling(most, nursery stats.Bytes) stats.Bytes {
	isRefused := func(ceiling stats.Bytes) bool {
		reserved, err := Config{Ceiling: ceiling, Nursery: nursery}.Reserved()
		return err != nil || !osmem.CanReserve(int(reserved))
	}
	if !isRefused(most) {
		return most
	}
	return stats.MiB * stats.Bytes(sort.Search(int(most/stats.MiB), func(i int) bool { return isRefused(stats.Bytes(i+1) * stats.MiB) }))
}
