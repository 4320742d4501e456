package stream

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// drainTime is how long the processes that a script writes to have to finish, once their Job ends.
const drainTime = 500 * time.Millisecond

// Job is the shells that were started under one context, and all that descends from them. It ends
// when told to, or by itself if the context ends while one of the shells has not been waited for.
// So what a finished command left in the background outlives a context that is merely cleaned up.
type Job struct {
	ctx    context.Context
	family *family
	ending sync.Once

	mu     sync.Mutex
	shells map[*process]struct{}
}

// NewJob makes a Job with no process yet.
func NewJob(ctx context.Context) *Job {
	return &Job{ctx: ctx, family: newFamily(), shells: map[*process]struct{}{}}
}

// HasExpired reports whether the context has ended.
func (j *Job) HasExpired() bool { return j.ctx.Err() != nil }

// IsEmpty reports whether every shell has been waited for.
func (j *Job) IsEmpty() bool { return len(j.members()) == 0 }

func (j *Job) members() []*process {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Collect(maps.Keys(j.shells))
}

func (j *Job) start(p *process) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.HasExpired() {
		return ErrStopped
	}
	if err := j.family.start(p.cmd); err != nil {
		return err
	}
	p.done, p.unwatch = make(chan struct{}), context.AfterFunc(j.ctx, j.kill)
	j.shells[p] = struct{}{}
	go p.reap()
	return nil
}

func (j *Job) remove(p *process) {
	if !p.unwatch() {
		j.kill() // it is under way, and must be over before the host can exit
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.shells, p)
}

// End gives each process that a File writes to the rest of its input, and then kills whatever does not
// finish. The context must have ended. It uses those Files, whose Watch should let it wait.
func (j *Job) End() {
	for _, p := range j.members() {
		if p.input != nil {
			_ = p.input.Flush() // the process may have gone
			_ = p.pipe.Close()
		}
	}
	j.kill()
}

func (j *Job) kill() {
	j.ending.Do(func() {
		shells := j.members()
		draining, cancel := context.WithTimeout(context.Background(), drainTime)
		defer cancel()
		for _, p := range shells {
			if p.input != nil {
				select {
				case <-p.done:
				case <-draining.Done():
				}
			}
		}
		var running []*os.Process
		for _, p := range shells {
			if p.isRunning() {
				running = append(running, p.cmd.Process)
			}
		}
		j.family.kill(running)
		for _, p := range shells {
			if p.pipe != nil {
				_ = p.pipe.Close() // a process that got away may hold the other end
			}
			p.kill()
		}
	})
}
