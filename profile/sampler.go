package profile

import (
	"slices"
	"time"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/cputime"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// sampler is a heap's gc.Timekeeper: it turns the time that the threads owe into samples, for each CPU
// that has the heap. Its fields change only while the threads are stopped.
type sampler struct {
	heap      *gc.Heap
	world     gc.Stopped
	listeners []listener
	promised  *promised
}

type listener struct {
	cpu  *CPU
	name string
}

func newSampler(heap *gc.Heap, world gc.Stopped) *sampler {
	return &sampler{heap: heap, world: world, promised: new(promised)}
}

func samplerOf(world gc.Stopped) *sampler {
	s, _ := world.Timekeeper().(*sampler)
	return s
}

func (s *sampler) join(l listener) {
	if s.listeners = append(s.listeners, l); len(s.listeners) == 1 {
		s.world.SetTimekeeper(s)
	}
}

func (s *sampler) leave(c *CPU) {
	i := slices.IndexFunc(s.listeners, func(l listener) bool { return l.cpu == c })
	if i < 0 {
		return
	}
	if s.settleAll(); len(s.listeners) == 1 {
		s.world.SetTimekeeper(nil)
	}
	s.listeners = slices.Delete(s.listeners, i, i+1)
	c.forget(s)
}

func (s *sampler) Closed() {
	for _, l := range s.listeners {
		l.cpu.forget(s)
	}
}

func (s *sampler) Attached(t *gc.Thread) {
	t.Meter = cputime.Start(t, (*gc.Thread).IsParked)
	s.giveTimer(t)
}

func (s *sampler) Detached(t *gc.Thread) {
	if r := timedRuntimeOf(t); r != nil {
		r.SetTimer(nil)
	}
	t.Meter.Stop()
	t.Meter = nil
}

func (s *sampler) Settle(t *gc.Thread) {
	// Any other runtime cannot say whether it is idle while it is parked.
	if guestOf(t) == nil || timedRuntimeOf(t) != nil {
		t.Meter.Claim()
	}
	s.book(t, "")
}

func (s *sampler) settleAll() {
	for _, t := range s.world.Threads() {
		s.book(t, "")
	}
}

func (s *sampler) BeforePause() { s.bookCaller("") }

func (s *sampler) AfterPause(op stats.Operation) { s.bookCaller(collectionFrames[op]) }

var collectionFrames = func() (names [stats.Operations]string) {
	for op := range stats.Operation(stats.Operations) {
		names[op] = "[collection: " + op.String() + "]"
	}
	return names
}()

// bookCaller is book for the thread whose goroutine has stopped the others.
func (s *sampler) bookCaller(chore string) {
	for _, t := range s.world.Threads() {
		if t.Meter.IsDue() && (!t.IsParked() || t.Meter.IsClaimedByCaller()) {
			s.book(t, chore)
		}
	}
}

// timeAsSnapshot keeps the heap profile's work, until done, from passing for the guest's.
func timeAsSnapshot(world gc.Stopped) (done func()) {
	s := samplerOf(world)
	if s == nil {
		return func() {}
	}
	s.bookCaller("")
	return func() { s.bookCaller("[heap snapshot]") }
}

// book gives what t owes to its frames, or to a chore under them. A parked thread that has none is idle, and
// the time was its goroutine's own.
func (s *sampler) book(t *gc.Thread, chore string) {
	owed := t.Meter.Take()
	if owed == 0 {
		return
	}
	frames := framesOf(t)
	if len(frames) == 0 && (chore == "" || t.IsParked()) {
		return
	}
	if chore != "" {
		frames = slices.Insert(frames, 0, trace.Function{Name: chore})
	}
	s.record(t, owed, frames)
}

// framesOf gives those of t, innermost first, and one too many if it has more than a sample keeps.
func framesOf(t *gc.Thread) (frames []trace.Function) {
	if r := timedRuntimeOf(t); r != nil {
		return r.Frames(MaxTimedFrames + 1)
	}
	if g := guestOf(t); g != nil {
		stack := g.look()
		for _, call := range slices.Backward(stack.calls[:stack.depth]) {
			frames = append(frames, g.Function(call))
		}
		return frames
	}
	pushed := t.Frames()
	for _, f := range slices.Backward(pushed[max(len(pushed)-MaxTimedFrames-1, 0):]) {
		frames = append(frames, trace.Function{Name: f.Function, File: f.File, Line: f.Line})
	}
	return frames
}

// framesToShow bounds frames, in place, and leaves out the command's own unless the time is its own.
func framesToShow(frames []trace.Function) (shown []trace.Function, isTruncated bool) {
	if last := len(frames) - 1; last >= 0 && frames[last] == (trace.Function{Name: bridge.CommandFrame}) {
		if last > 0 {
			frames = frames[:last]
		} else {
			frames[0].Name = "[tenure run]"
		}
	}
	shown = frames[:min(len(frames), MaxTimedFrames)]
	for i := range shown {
		shown[i] = bounded(shown[i])
	}
	return shown, len(frames) > len(shown)
}

func (s *sampler) record(t *gc.Thread, spent time.Duration, frames []trace.Function) {
	frames, isTruncated := framesToShow(frames)
	for _, l := range s.listeners {
		l.cpu.add(trace.TimedStack{Heap: l.name, Frames: frames, Time: spent, Samples: 1})
	}
	if o, isProfiled := t.Observer().(*observer); isProfiled {
		(*Profile)(o).emitTime(&trace.TimeSample{Time: spent, Thread: t.ID(), Truncated: isTruncated}, frames)
	}
}

func (p *Profile) emitTime(sample *trace.TimeSample, frames []trace.Function) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.outputs.wantEvents {
		return
	}
	for _, f := range frames {
		id := p.sites.functionFor(f)
		if id == 0 {
			sample.Truncated = true
			break
		}
		sample.Functions = append(sample.Functions, id)
	}
	p.emit(sample)
}
