package lua

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// machine is what a state and its coroutines share. The thread's lock guards it. That lets goroutines read
// one state's tables at once, as they may in gopher-lua, and keeps the heap sound if they do more.
type machine struct {
	// These never change. All but the last are nil if the state could not be made.
	vm       *vm.State
	thread   *raw.Thread
	heap     *tenure.Heap
	template *template
	number   uint32
	failure  error // why it could not

	global  Global
	main    LState
	closing atomic.Bool
	version atomic.Uint64 // changes whenever a table may have, while isWatched

	isReleased bool // the heap is gone, and no proxy is left

	env         stdlib.Env
	depth       int     // Go functions under way
	caller      *LState // of the innermost call from Go
	callerLevel int     // the resumes that were under way in it
	trace       string  // of the error that is unwinding
	raised      *ApiError
	hasChannels bool
	traversed   raw.Handle // the last key from Next that Go hosts
	stocks      *stocks    // of its image
	firstEpoch  uint64

	proxies
	fields
	backlogs
	hosting
	patches
	environments
	texts
	numbers
	views
	adoption
	footprint
	watcher
	turns
}

var machineCount atomic.Uint32

func machineOf(s *vm.State) *machine { return s.Host.(*stdlib.Env).Owner.(*machine) }

// enter locks and unparks the machine, or reports that it has no heap.
func (m *machine) enter() bool {
	if m.vm == nil {
		return false
	} else if !m.thread.TryLockAndUnpark() {
		if m.lock(); !m.unpark() {
			m.thread.Unlock()
			return false
		}
	} else if m.isReleased {
		m.thread.ParkAndUnlock()
		return false
	}
	m.vm.Follow()
	return true
}

func (m *machine) lock() {
	const spins = 100
	for i := 0; !m.thread.TryLock(); i++ {
		if i < spins {
			runtime.Gosched()
		} else {
			time.Sleep(50 * time.Microsecond)
		}
	}
}

func (m *machine) unpark() bool { return !m.isReleased && !m.vm.IsHeapClosed() && m.vm.Enter() == nil }

func (m *machine) leave() { m.vm.LeaveAndUnlock() }

// whyUnusable is for a machine that has been closed, or cannot be entered.
func (m *machine) whyUnusable() *ApiError {
	if m.vm == nil {
		return causedBy(ApiErrorRun, m.failure)
	}
	return causedBy(ApiErrorRun, errClosed)
}

// attempt runs body, which runs no script, on a machine that has been entered, and then leaves.
func (m *machine) attempt(body func()) (err *ApiError) {
	if failure := m.vm.TryAsHost(nil, body); failure != nil {
		err = m.errorFor(failure)
	}
	m.leave()
	return err
}

// inspect runs body if there is a machine to look at.
func (m *machine) inspect(body func()) {
	if m.enter() {
		if err := m.attempt(body); err != nil {
			panic(err)
		}
	}
}

// mostNested bounds the Go functions under way, which take Go's stack, whatever CallStackSize says.
const mostNested = 10_000

// run runs body, which may run scripts on behalf of ls.
func (ls *LState) run(handler func(*vm.State, vm.Value) vm.Value, body func()) (err *ApiError) {
	m := ls.m
	if !m.enter() {
		return m.whyUnusable()
	} else if m.closing.Load() {
		m.leave()
		return m.whyUnusable()
	} else if m.depth > 0 {
		if m.depth >= min(m.main.Options.CallStackSize, mostNested) {
			defer m.leave()
			return runError(m.vm.Debug().Blame(0) + "stack overflow")
		}
		m.vm.Proxies().Discount(1)
	}
	caller, level := m.caller, m.callerLevel
	m.caller, m.callerLevel = ls, m.vm.Proxies().Level()
	m.mayChange()
	if m.mayShed = true; ls.ctx != nil {
		m.vm.Interrupt()
	}
	hasReturned := false
	defer func() {
		if !hasReturned && m.stranding != nil {
			_ = recover() // the stranded call, or nothing in a runtime.Goexit
			err = m.endStranding(caller, level)
		}
	}()
	var failure *vm.Failure
	if m.isBehind {
		failure = m.vm.TryAsHost(nil, m.catchUp)
	}
	if failure == nil {
		failure = m.vm.TryAsHost(handler, body)
	}
	if failure != nil {
		err = m.errorFor(failure)
	}
	hasReturned = true
	m.endRun(caller, level)
	return err
}

// endRun goes back to an outer call's state, and leaves the machine.
func (m *machine) endRun(caller *LState, level int) {
	inner := m.caller
	if m.env.HasOutput() {
		m.flush()
	}
	if m.caller, m.callerLevel = caller, level; m.depth > 0 {
		m.vm.Proxies().Discount(-1)
		if caller != nil && caller.ctx != nil && caller != inner {
			m.vm.Interrupt() // to watch its context again
		}
		m.leaveToGo()
	} else if m.endOutermost(); m.closing.Load() {
		m.close()
	} else {
		m.leave()
	}
}

func (m *machine) endOutermost() {
	if m.raised != nil || m.long != nil || m.watched != nil {
		m.raised, m.long = nil, nil
		m.stopWatching()
	}
}

// flush shows Go what scripts have written, since gopher-lua buffers nothing.
func (m *machine) flush() {
	if !m.vm.IsHeapClosed() {
		m.vm.Leave()
		m.env.FlushAll()
		m.unpark()
	}
}
