package lua

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// mostCopied bounds what Close copies to Go. A larger heap lingers, for reading, until Go drops the state.
const mostCopied = 2 * tenure.MiB

// Close ends the state, and closes the files that its scripts left open. Its stack and its tables can still be
// read and changed, and no function can be called. For a coroutine it does nothing more than IsClosed shows.
func (ls *LState) Close() {
	m := ls.m
	if ls != &m.main {
		ls.isClosed = true
		return
	} else if m.closing.Swap(true) || m.vm == nil {
		return
	}
	m.vm.Interrupt()
	if !m.enter() {
		_ = m.env.Close(context.Background()) // as below
	} else if m.depth > 0 {
		m.leave() // the outermost call closes it, as it ends
	} else {
		m.close()
	}
}

// IsClosed reports whether Close has been called.
func (ls *LState) IsClosed() bool { return ls.isClosed || ls.m.closing.Load() }

// close leaves the machine.
func (m *machine) close() {
	_ = m.env.Close(endedContext) // there is nobody to tell
	switch {
	case m.vm.IsHeapClosed():
		m.leave()
	case m.isSmall():
		m.evacuate()
	default:
		m.countFootprint()
		m.leave()
		releaseSoon()
	}
}

// endedContext keeps Close from waiting for a child process.
var endedContext = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

var isReleaseDue atomic.Bool

// releaseSoon keeps a process that has gone idle from holding the heaps that linger.
func releaseSoon() {
	if !isReleaseDue.Swap(true) {
		time.AfterFunc(time.Second, func() {
			isReleaseDue.Store(false)
			paceDroppedStates()
		})
	}
}

// releaseTables frees those of a closed state whose heap has lingered, for another state.
func (m *machine) releaseTables() {
	if !m.enter() {
		return
	} else if m.depth > 0 {
		m.leave()
		return
	}
	m.evacuate()
}

// isSmall reports whether what Go can reach is within mostCopied.
func (m *machine) isSmall() bool {
	const pairSize = 16
	s := m.vm
	if occupied, err := m.thread.Occupied(); err == nil && occupied <= mostCopied {
		s.Follow()
		return true
	}
	s.Follow()
	size, seen, due := stats.Bytes(0), map[vm.Value]bool{}, []vm.Value(nil)
	reach := func(v vm.Value) {
		if s.IsString(v) {
			size += stats.Bytes(len(s.Bytes(v)))
		} else if v.IsRef() && !seen[v] && size <= mostCopied {
			seen[v], due, size = true, append(due, v), size+4*pairSize
		}
	}
	for l := range m.strong.all() {
		reach(held(s, l.handle))
	}
	for len(due) > 0 && size <= mostCopied {
		object := due[0]
		if due = due[1:]; s.Type(object) == vm.TypeUserdata {
			reach(s.Metatable(object))
		} else if s.IsTable(object) {
			reach(s.Metatable(object))
			for k, v, i := s.Tables().Traverse(object, 0); k != vm.Nil && size <= mostCopied; k, v, i = s.Tables().Traverse(object, i) {
				size += pairSize
				reach(k)
				reach(v)
			}
		}
	}
	return size <= mostCopied
}

// evacuation turns the tables that Go can reach into plain ones.
type evacuation struct {
	*machine
	known   stocks // none, once objects may have moved
	text    strings.Builder
	entries []entry // of all the tables, in turn
	ends    []int   // of each young link's
}

var evacuations = sync.Pool{New: func() any { return new(evacuation) }}

// evacuate leaves the machine, and closes its heap.
func (m *machine) evacuate() {
	const mostKept = 1024
	e := evacuations.Get().(*evacuation)
	if e.machine = m; m.thread.Epoch() == m.firstEpoch {
		e.known = *m.stocks
	}
	m.mayChange()
	m.isReleased, m.isAdopting = true, true // so that no proxy is shed
	if m.hasAged {
		m.young = slices.Collect(m.strong.all())
	}
	for i := 0; i < len(m.young); i++ {
		if tb, ok := m.young[i].proxy.(*LTable); ok {
			e.fill(tb)
		}
		e.ends = append(e.ends, len(e.entries))
	}
	e.handOver()
	if clear(e.entries); cap(e.entries)+cap(e.ends) <= mostKept {
		*e = evacuation{entries: e.entries[:0], ends: e.ends[:0]}
		evacuations.Put(e)
	}
	m.strong.retire()
	m.proxies, m.fields, m.texts, m.backlogs = proxies{}, fields{}, texts{}, backlogs{}
	m.leave()
	m.endFootprint()
	_ = m.heap.Close() // it fails only if the host has closed it
	m.vm.Retire()
}

// handOver gives the tables their entries, and cuts all links.
func (e *evacuation) handOver() {
	entries, start := slices.Clone(e.entries), 0
	for i, l := range e.young {
		if tb, ok := l.proxy.(*LTable); ok {
			if end := e.ends[i]; end > start {
				tb.entries, start = entries[start:end:end], end
				tb.settle()
			}
			if tb.stretch.Load() != nil { // its version means nothing to the table's next state
				tb.stretch.Store(nil)
			}
			if b := e.waiting[tb.id]; b != nil {
				b.applyTo(tb)
			}
		}
	}
	for _, l := range e.young {
		l.owner.Store(nil)
	}
}

func (e *evacuation) fill(tb *LTable) {
	s, t := e.vm, e.object(&tb.link)
	if st := e.known.tables[t]; st != nil && st.matches(s, t) {
		if st.self < 0 {
			tb.plain = st.plain
		} else {
			e.entries = append(e.entries, st.entries...)
			e.entries[len(e.entries)-len(st.entries)+st.self].value = tb
		}
		return
	}
	for k, v, i := s.Tables().Traverse(t, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(t, i) {
		if k.IsInt() && k.Int() > 0 && k.Int() <= int64(len(tb.list))+longestGap && (tb.topKey == 0 || k.Int() <= int64(len(tb.list))) {
			tb.setInt(int(k.Int()), e.copy(v))
		} else if name, ok := e.known.names[k]; ok {
			e.entries = append(e.entries, entry{name: name, value: e.copy(v)})
		} else if s.IsString(k) {
			e.entries = append(e.entries, entry{name: e.copyText(k), value: e.copy(v)})
		} else {
			e.entries = append(e.entries, entry{key: e.copy(k), value: e.copy(v)})
			tb.hasNumberEntry = tb.hasNumberEntry || s.Type(k) == vm.TypeNumber
			tb.followTopKey(&e.entries[len(e.entries)-1])
		}
	}
}

// settle follows the filling of a table's entries in bulk.
func (p *plain) settle() {
	const mostScannedOnceClosed = 64 // the globals, which are seldom read again, stay without an index
	if len(p.entries) > mostScannedOnceClosed {
		p.makeIndex()
	}
	p.gatherItems()
}

func (e *evacuation) copyText(str vm.Value) string {
	const block = 512
	text := e.vm.Text(str)
	if len(text) > block/2 {
		return e.exportString(str).String()
	} else if e.text.Cap()-e.text.Len() < len(text) {
		e.text = strings.Builder{}
		e.text.Grow(block)
	}
	e.text.WriteString(text)
	return e.text.String()[e.text.Len()-len(text):]
}

func (e *evacuation) copy(v vm.Value) LValue {
	s := e.vm
	switch s.Type(v) {
	case vm.TypeString:
		return LString(e.copyText(v))
	case vm.TypeFunction:
		return e.copyFunction(v)
	}
	return e.export(v)
}

// copyFunction gives a proxy that has only an identity, and whether it is of Go.
func (e *evacuation) copyFunction(v vm.Value) LValue {
	if proxy := e.proxyOf(v); proxy != nil {
		return proxy
	} else if n, ok := e.vm.Proxies().BuiltinOf(v); ok && n < len(closedBuiltins) {
		return &closedBuiltins[n]
	} else if hosted, ok := e.vm.Proxies().HostOf(v).(LValue); ok {
		return hosted
	}
	fn := &LFunction{IsG: !e.vm.IsLuaFunction(v), link: new(link)}
	fn.link.proxy, fn.link.id, fn.link.machine = fn, e.thread.KeyIdentity(v.Ref()), e.number
	e.strong.add(fn.link)
	return fn
}

// closedBuiltins stand for the library functions of all closed states.
var closedBuiltins = func() (functions [512]LFunction) {
	cut := new(link)
	for i := range functions {
		functions[i] = LFunction{IsG: true, link: cut, builtin: int32(i)}
	}
	return functions
}()
