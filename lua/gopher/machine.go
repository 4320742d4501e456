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
	failure  error // why it could not

	global  Global
	main    LState
	closing atomic.Bool
	version atomic.Uint32 // changes whenever a table may have, while isWatched

	isReleased bool      // the heap is gone, and no proxy is left
	isExiting  bool      // a runtime.Goexit is on its way from callOut to run
	deferred   *ApiError // see change

	env         stdlib.Env
	depth       int     // Go functions under way
	caller      *LState // of the innermost call from Go
	callerLevel int     // the resumes that were under way in it
	trace       string  // of the error that is unwinding
	raised      *ApiError
	hasChannels bool
	hostedCount int
	stocks      *stocks // of its image
	firstEpoch  uint64

	proxies
	fields
	texts
	views
	adoption
	footprint
	watcher
}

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

// change is attempt for a method that has no error to return. Outside any Go function nothing would catch
// a panic, so there the next call reports that memory has run out.
func (m *machine) change(body func()) {
	var err *ApiError
	m.mayChange()
	m.mayShed = true
	if failure := m.vm.TryAsHost(nil, body); failure != nil {
		err = m.unlessDeferred(m.errorFor(failure))
	}
	if m.leave(); err != nil {
		panic(err)
	}
}

// write is change for a store of a value in a table. Once a refusal has been deferred it only removes, since a
// loop of refusals would collect the whole heap at each turn.
func (m *machine) write(value LValue, body func()) {
	if m.deferred != nil && !isNil(value) {
		m.leave()
		return
	}
	m.change(body)
}

func (m *machine) unlessDeferred(err *ApiError) *ApiError {
	if m.depth == 0 && err.isRefusal() {
		m.deferred = err
		return nil
	}
	return err
}

// purpose says how an operation that may run scripts reports its errors.
type purpose bool

const (
	forCall   purpose = true  // all are its own, and so is one that was deferred
	forAccess purpose = false // as in change
)

// run runs body, which may run scripts on behalf of ls.
func (ls *LState) run(why purpose, handler func(*vm.State, vm.Value) vm.Value, body func()) (err *ApiError) {
	m := ls.m
	if !m.enter() {
		return m.whyUnusable()
	} else if m.closing.Load() || why == forCall && m.deferred != nil {
		return m.refuseToRun()
	}
	caller, level := m.caller, m.callerLevel
	m.caller, m.callerLevel = ls, m.vm.Proxies().Level()
	m.mayChange()
	if m.mayShed = true; ls.ctx != nil {
		m.vm.Interrupt()
	}
	hasReturned := false
	defer func() {
		if !hasReturned && m.isExiting {
			m.isExiting = false
			m.vm.Proxies().AbandonTry(errExited)
			m.endRun(caller, level)
		}
	}()
	if failure := m.vm.TryAsHost(handler, body); failure != nil {
		if err = m.errorFor(failure); why == forAccess {
			err = m.unlessDeferred(err)
		}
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
		if caller != nil && caller.ctx != nil && caller != inner {
			m.vm.Interrupt() // to watch its context again
		}
	} else if m.endOutermost(); m.closing.Load() {
		m.close()
		return
	}
	m.leave()
}

func (m *machine) endOutermost() {
	if m.raised != nil || m.long != nil || m.watched != nil {
		m.raised, m.long = nil, nil
		m.stopWatching()
	}
}

func (m *machine) refuseToRun() (err *ApiError) {
	defer m.leave()
	if m.closing.Load() {
		return m.whyUnusable()
	}
	err, m.deferred = m.deferred, nil
	return err
}

// access is run for a method that has no error to return.
func (ls *LState) access(body func()) {
	if err := ls.run(forAccess, keepTraceback, body); err != nil {
		ls.throw(err)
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
