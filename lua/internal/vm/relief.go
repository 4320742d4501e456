package vm

import (
	"errors"

	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Dead objects hold their room until their finalizers have run. So the heap puts a refusal off while any
// are due; the state runs them where it stands, and asks again. That is a relief.
//
// Rule allocating-may-run-lua: after a call that may collect, any table may have changed. Code that
// cannot bear that runs under tryChange, which abandons it before a relief, as a memory error would.

const (
	// maxIdleReliefs bounds the reliefs in a row that free nothing: a finalizer may revive its object each time.
	maxIdleReliefs = 16
	// maxReliefDepth lets the allocation of a finalizer be relieved, but not those of all the others in turn.
	maxReliefDepth = 2
	// reliefNesting is the nesting that must be left for the finalizers.
	reliefNesting = 8
)

// reliefs is the state of those under way.
type reliefs struct {
	// AroundRelief, if set, must call run, which runs finalizers in the middle of an allocation.
	AroundRelief func(s *State, run func())

	reliefDepth int
	reliefCount uint64
	isChanging  bool   // a tryChange is under way
	change      relief // its progress
}

// relief is the progress of the reliefs for one request.
type relief struct {
	leastLive stats.Bytes
	idle      int
}

// abandoned is the value of the Go panic that ends a tryChange.
type abandoned struct{}

// Reliefs counts the times that finalizers have run within an allocation.
func (s Collector) Reliefs() uint64 { return s.reliefCount }

func (s Collector) mayRelieve(r *relief) bool {
	return r.idle < maxIdleReliefs && s.reliefDepth < maxReliefDepth && s.catcher == 0 && !s.isCutShort &&
		s.goDepth+s.outerCalls+s.pcalls < maxNesting-reliefNesting
}

// tryCollecting runs f, a call on the heap that may collect, and updates the values that keep points to.
// f runs again after a relief.
func (s Collector) tryCollecting(f func() error, keep ...*Value) error {
	for r := s.change; ; s.relieve(&r, keep...) {
		s.t.DeferRefusals(s.mayRelieve(&r))
		err := s.callHeap(f, keep...)
		for err != nil && s.hasLetGo(err) {
			err = s.callHeap(f, keep...)
		}
		if s.t.DeferRefusals(false); err == nil || !errors.Is(err, raw.ErrFinalizersDue) {
			return err
		}
		if s.isChanging {
			panic(abandoned{})
		}
	}
}

// tryChange runs change, which must run no Lua code. If that needs a relief, tryChange abandons it, gives
// the relief, and reports false: the caller then starts again, with the same r. May collect.
func (s Collector) tryChange(r *relief, change func(), keep ...*Value) bool {
	if s.isChanging {
		change()
		return true
	}
	first := s.pushRoots(keep)
	isDone := s.attemptChange(*r, change)
	if s.popRoots(first, keep); !isDone {
		s.relieve(r, keep...)
	}
	return isDone
}

func (s Collector) attemptChange(r relief, change func()) (isDone bool) {
	s.isChanging, s.change = true, r
	defer func() {
		if s.isChanging, s.change = false, (relief{}); !isDone && s.catcher == 0 {
			if panicked := recover(); panicked != nil && panicked != (abandoned{}) {
				panic(panicked)
			}
		}
	}()
	change()
	return true
}

// relieve follows a whole-heap collection, and pays for it as a refusal does. May collect.
func (s Collector) relieve(r *relief, keep ...*Value) {
	first := s.pushRoots(keep)
	live := s.Occupied()
	if r.idle++; live < r.leastLive || r.leastLive == 0 {
		r.leastLive, r.idle = live, 0
	}
	s.fuel -= int64(live) / 4
	s.reliefCount++
	s.reliefDepth++
	defer func() { s.reliefDepth-- }()
	if s.AroundRelief != nil {
		s.AroundRelief(s.State, s.finalizeAside)
	} else {
		s.finalizeAside()
	}
	s.popRoots(first, keep)
}

// finalizeAside runs the finalizers in a coroutine of their own, since the current one may be between two
// steps of anything, and its stack may be what cannot grow. May collect.
func (s Collector) finalizeAside() {
	var co Value
	s.check(s.callHeap(func() (err error) {
		co, err = s.Coroutines().newContext()
		return err
	}))
	next, returned, finalizing, scratch := s.next, s.returned, s.finalizing, s.scratch
	mask, hookPC, callHookDue, afterHook := s.hookMask, s.hookPC, s.callHookDue, s.afterHook
	thrown := s.t.PushRoot(s.takeError())
	s.next, s.returned, s.finalizing, s.callHookDue = nil, false, false, false
	s.Coroutines().switchTo(co)
	failure := s.TryAsHost(nil, s.RunFinalizers)
	if !s.heapClosed {
		s.Coroutines().switchBack(Dead)
		s.specials[specialError] = s.t.Root(thrown)
		s.t.TruncateRoots(thrown)
	}
	s.next, s.returned, s.finalizing, s.scratch = next, returned, finalizing, scratch
	s.hookMask, s.hookPC, s.callHookDue, s.afterHook = mask, hookPC, callHookDue, afterHook
	switch {
	case failure == nil:
	case failure.Aborted != nil:
		s.Abort(failure.Aborted)
	default: // there was no room even to start them
		s.check(failure.Refusal)
	}
}
