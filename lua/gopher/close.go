package lua

import (
	"context"
	"strings"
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

// release frees the tables of a closed state whose heap has lingered, for another state.
func (m *machine) release() {
	if !m.enter() {
		return
	} else if m.depth > 0 {
		m.leave()
		return
	}
	m.evacuate()
}

// eachLink visits those of the proxies that Go may still have.
func (m *machine) eachLink(visit func(*link)) {
	for _, l := range m.young {
		visit(l)
	}
	for _, aged := range m.aged {
		if l := aged.link.Value(); l != nil {
			visit(l)
		}
	}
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
	m.eachLink(func(l *link) { reach(m.object(l)) })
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
	known stocks  // none, once objects may have moved
	links []*link // every proxy's; those of tables are filled in turn
	text  strings.Builder
	room  []entry
}

// evacuate leaves the machine, and closes its heap.
func (m *machine) evacuate() {
	e := evacuation{machine: m, links: make([]*link, 0, len(m.young)+32)}
	if m.mayChange(); m.thread.Epoch() == m.firstEpoch {
		e.known = *m.stocks
	}
	m.isAdopting = true // so that no proxy ages
	m.eachLink(func(l *link) { e.links = append(e.links, l) })
	for i := 0; i < len(e.links); i++ {
		if tb, ok := e.links[i].proxy.(*LTable); ok {
			e.fill(tb)
		}
	}
	m.eachLink(func(l *link) { l.owner.Store(nil) })
	if len(m.young) < 128 && m.aged == nil {
		clear(m.young)
		spareLinks.Put(m.young)
	}
	m.isReleased, m.proxies, m.fields, m.texts = true, proxies{}, fields{}, texts{}
	m.leave()
	m.endFootprint()
	_ = m.heap.Close() // it fails only if the host has closed it
	m.vm.Retire()
}

func (e *evacuation) fill(tb *LTable) {
	const entriesAtOnce = 96
	s, t := e.vm, e.object(&tb.link)
	if meta := e.copy(s.Metatable(t)); !tb.hasNewMetatable() {
		tb.Metatable = meta
	}
	if st := e.known.tables[t]; st != nil && st.matches(s, t) {
		tb.plain = st.plain
		return
	}
	first := len(e.room)
	for k, v, i := s.Tables().Traverse(t, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(t, i) {
		if k.IsInt() && k.Int() > 0 && k.Int() <= int64(len(tb.list))+longestGap && (tb.topKey == 0 || k.Int() <= int64(len(tb.list))) {
			tb.setInt(int(k.Int()), e.copy(v))
			continue
		} else if len(e.room) == cap(e.room) {
			e.room, first = append(make([]entry, 0, max(entriesAtOnce, 2*(len(e.room)-first))), e.room[first:]...), 0
		}
		if name, ok := e.known.names[k]; ok {
			e.room = append(e.room, entry{name: name, value: e.copy(v)})
		} else if s.IsString(k) {
			e.room = append(e.room, entry{name: e.copyText(k), value: e.copy(v)})
		} else {
			e.room = append(e.room, entry{key: e.copy(k), value: e.copy(v)})
			tb.hasNumberEntry = tb.hasNumberEntry || s.Type(k) == vm.TypeNumber
			tb.followTopKey(&e.room[len(e.room)-1])
		}
	}
	if last := len(e.room); last > first {
		tb.entries = e.room[first:last:last]
	}
	tb.settle()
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
	case vm.TypeTable:
		tb, ok := e.proxyOf(v).(*LTable)
		if !ok {
			tb = e.tableProxy(v)
			e.links = append(e.links, &tb.link)
		}
		return tb
	case vm.TypeUserdata:
		e.copy(s.Metatable(v))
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
	fn.link.proxy, fn.link.id = fn, e.thread.KeyIdentity(v.Ref())
	e.young[fn.link.id] = fn.link
	return fn
}

// closedBuiltins stand for the library functions of all closed states.
var closedBuiltins = func() (functions [512]LFunction) {
	cut := new(link)
	for i := range functions {
		functions[i].IsG, functions[i].link = true, cut
	}
	return functions
}()
