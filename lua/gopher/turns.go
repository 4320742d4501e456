package lua

import (
	"errors"
	"time"
)

// A machine has one stack of calls. While a goroutine is in a Go function, another may start a call, which lies
// above the first and must end before that can go on. Whether it ever will cannot be known, since its own Go
// function may be waiting for the first goroutine. So the wait is bounded: the lower call then fails, and its
// goroutine leaves its frames behind, for the call above them to unwind as it ends.

var (
	longestTurn  = 10 * time.Second
	errOutOfTurn = errors.New("this call cannot go on until one that another goroutine began later in the same state has ended: " +
		"give each goroutine its own state, and not a coroutine of one")
)

type turns struct {
	stranding *strandedCall         // on its way from callOut to run
	stranded  map[int]*strandedCall // by depth
}

// strandedCall is one whose goroutine has left it. It is also the panic by which that does.
type strandedCall struct {
	depth   int // of its Go function
	cause   error
	current *LState // before that function
	caller  *LState // before the call
	level   int     // likewise
}

// awaitTurn waits for the Go functions above a depth to end, and gives the reason if it gives up.
func (m *machine) awaitTurn(ls *LState, depth int) error {
	for start := time.Now(); m.depth > depth; {
		waited := time.Since(start)
		switch {
		case m.closing.Load():
			return errClosed
		case ls.ctx != nil && ls.ctx.Err() != nil:
			return ls.ctx.Err()
		case waited > longestTurn:
			return errOutOfTurn
		}
		m.leave()
		time.Sleep(min(max(waited/8, 50*time.Microsecond), 5*time.Millisecond))
		m.lock()
		m.unpark()
	}
	return nil
}

// beginStranding ends a Go function's call on Go's side alone.
func (m *machine) beginStranding(ls *LState, outer *goFrame, depth int, cause error) {
	current := m.global.CurrentThread
	clear(ls.returnTo(outer))
	m.global.CurrentThread = current
	m.stranding = &strandedCall{depth: depth, cause: cause, current: outer.current}
}

// endStranding leaves the machine, and gives the call's error.
func (m *machine) endStranding(caller *LState, level int) *ApiError {
	call := m.stranding
	if m.stranded == nil {
		m.stranded = map[int]*strandedCall{}
	}
	call.caller, call.level = caller, level
	m.stranding, m.stranded[call.depth] = nil, call
	m.leaveToGo()
	return causedBy(ApiErrorRun, call.cause)
}

// leaveToGo leaves the machine to the innermost Go function, or unwinds that one's call if it is stranded.
func (m *machine) leaveToGo() {
	call := m.stranded[m.depth]
	if call == nil {
		m.leave()
		return
	}
	delete(m.stranded, m.depth)
	m.depth--
	m.global.CurrentThread = call.current
	m.mayChange()
	m.vm.Proxies().AbandonTry(call.cause)
	m.endRun(call.caller, call.level)
}
