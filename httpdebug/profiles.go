package httpdebug

import (
	"errors"
	"fmt"
	"sync"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

// profiles follows the profiles that run on one heap, one after another, whoever starts them.
// A running profile refers to its heap, so it is held weakly too.
type profiles struct {
	heap weak.Pointer[tenure.Heap]

	// mu protects the rest. Its holder may wait for the heap, so no collection takes it.
	mu      sync.Mutex
	running weak.Pointer[profile.Profile]
	isOurs  bool
	seen    []trace.Site // at the last look, in case the profile is gone by the next
	ended   siteSums
	atEnd   []trace.Site // of the latest to end
}

func (p *profiles) follow() report.Profiling {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.current() == nil:
		return report.Unprofiled
	case p.isOurs:
		return report.Profiled
	}
	return report.ProfiledByHost
}

// current gives the running profile or nil, and takes the totals of one that has ended. mu is held.
func (p *profiles) current() (now *profile.Profile) {
	if heap := p.heap.Value(); heap != nil {
		now = profile.Of(heap)
	}
	if before := p.running.Value(); now == nil || now != before {
		if before != nil {
			p.seen = before.Sites()
		}
		p.ended.addAllocated(p.seen)
		if p.seen != nil {
			p.atEnd = p.seen
		}
		p.running, p.isOurs, p.seen = weak.Make(now), false, nil
	}
	return now
}

// start leaves alone a heap that is profiled already, or closed.
func (p *profiles) start(name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	heap := p.heap.Value()
	if heap == nil || p.current() != nil {
		return nil
	}
	started, err := profile.Start(heap, profile.Options{Name: name})
	if err == nil {
		p.running, p.isOurs = weak.Make(started), true
	} else if !errors.Is(err, profile.ErrRunning) && !errors.Is(err, tenure.ErrClosed) {
		return fmt.Errorf("httpdebug: profiling %q: %w", name, err)
	}
	return nil
}

func (p *profiles) stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	running := p.current()
	if !p.isOurs {
		return nil
	}
	err := running.Stop()
	p.seen, p.running = running.Sites(), weak.Pointer[profile.Profile]{}
	p.current()
	return err
}

// sites gives what all of the heap's profiles have seen allocated, and what the running one sees live.
func (p *profiles) sites() []trace.Site {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running := p.current(); running != nil {
		p.seen = running.Sites()
	}
	return append(p.ended.list(), p.seen...)
}

// earlier gives what the profiles that have ended saw allocated. While none is running, it adds what the
// latest saw live at its end.
func (p *profiles) earlier() *siteSums {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sums siteSums
	if running := p.current(); running != nil {
		p.seen = running.Sites()
	} else {
		for _, site := range p.atEnd {
			if site.AllocatedObjects, site.AllocatedBytes = 0, 0; site.LiveBytes > 0 {
				sums.add(site)
			}
		}
	}
	sums.add(p.ended.sites...)
	return &sums
}
