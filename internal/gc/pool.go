package gc

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// Bounds of a pool.
const (
	maxPooledMapping = 2 << 20 // resident bytes
	maxPooledTotal   = 16 << 20
	poolIdleTime     = 2 * time.Second
)

// pool keeps the mappings of small closed heaps, with their pages, for the next heaps: a fresh
// mapping costs more than a short request does. It empties itself once nobody takes from it.
type pool struct {
	mu     sync.Mutex
	spaces []*space.Spaces // oldest first
	bytes  atomic.Int64
	taken  bool // since the timer was last set
	timer  *time.Timer
}

func (p *pool) size() stats.Bytes { return stats.Bytes(p.bytes.Load()) }

func (p *pool) take(g space.Geometry) *space.Spaces {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, s := range slices.Backward(p.spaces) {
		if s.Geometry == g {
			p.taken = true
			return p.remove(i)
		}
	}
	return nil
}

func (p *pool) remove(i int) *space.Spaces {
	s := p.spaces[i]
	p.spaces = slices.Delete(p.spaces, i, i+1)
	p.bytes.Add(-int64(s.Resident()))
	return s
}

func (p *pool) put(s *space.Spaces) bool {
	if s.Soiled || s.Resident() > maxPooledMapping || size(p.size())+s.Resident() > maxPooledTotal {
		return false
	}
	s.Wipe()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spaces = append(p.spaces, s)
	p.bytes.Add(int64(s.Resident()))
	if p.timer == nil {
		p.timer = time.AfterFunc(poolIdleTime, p.expire)
	}
	return true
}

func (p *pool) expire() {
	p.mu.Lock()
	busy := p.taken
	if p.taken = false; busy {
		p.timer.Reset(poolIdleTime)
	} else {
		p.timer = nil
	}
	p.mu.Unlock()
	for !busy && p.freeOne() {
	}
}

// freeOne unmaps the oldest mapping, if there is one.
func (p *pool) freeOne() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spaces) == 0 {
		return false
	}
	_ = p.remove(0).Free() // unmapping a whole mapping has no way to fail
	return true
}
