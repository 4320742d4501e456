package profile

import (
	"sync"

	"github.com/tenure/tenure/trace"
)

// promised has the time that a heap's runtimes have taken and not yet recorded, by thread ID. It outlives a heap
// that is dropped, and so refers to nothing of it.
type promised struct {
	mu     sync.Mutex
	stacks map[int]trace.TimedStack
}

func (p *promised) set(thread int, stack trace.TimedStack) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case stack.Time == 0:
		delete(p.stacks, thread)
	case p.stacks == nil:
		p.stacks = map[int]trace.TimedStack{thread: stack}
	default:
		p.stacks[thread] = stack
	}
}

// payTo is for a heap that Go's collector has taken.
func (p *promised) payTo(times *trace.Times, heapName string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stack := range p.stacks {
		stack.Heap = heapName
		times.Add(stack)
	}
}
