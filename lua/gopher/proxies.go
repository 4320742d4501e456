package lua

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

type identity = raw.Identity

// link ties a proxy to its object.
type link struct {
	owner  atomic.Pointer[machine] // whose lock guards the rest
	handle raw.Handle
	id     identity
	proxy  LValue
}

// describe gives what tostring does, once there has been an object.
func (l *link) describe(kind LValueType, proxy LValue) string {
	if l.id == 0 {
		return fmt.Sprintf("%v: %p", kind, proxy)
	}
	return fmt.Sprintf("%v: 0x%08x", kind, uint64(l.id))
}

// enterOwner gives nil if the link is cut.
func (l *link) enterOwner() *machine {
	for {
		m := l.owner.Load()
		if m == nil {
			return nil
		}
		isEntered := m.enter()
		switch isOwner := l.owner.Load() == m; {
		case isOwner && isEntered:
			return m
		case isOwner:
			panic(runError("the value is lost: its state's heap was closed before the state"))
		case isEntered:
			m.leave()
		}
	}
}

// proxies finds the proxy of an object. A weak pointer costs more than a short-lived state's whole use of
// a proxy, so young ones are held strongly, and age in batches.
type proxies struct {
	young map[identity]*link
	aged  map[identity]agedLink

	goCycles      uint64      // when aged was last swept
	agedSurvivors int         // of the last shed
	settled       stats.Bytes // the least that has been occupied since then
	mayShed       bool        // Go has run since then
}

// spareLinks has empty maps for young, from closed states.
var spareLinks = sync.Pool{New: func() any { return make(map[identity]*link, 32) }}

type agedLink struct {
	link   weak.Pointer[link]
	handle raw.Handle
}

const (
	mostYoung = 4096
	// proxyCost is about the Go memory of a proxy and its entries.
	proxyCost = 256
)

func (m *machine) object(l *link) vm.Value { return held(m.vm, l.handle) }

func (m *machine) register(l *link, proxy LValue, v vm.Value) {
	l.owner.Store(m)
	m.tie(l, proxy, v)
}

// tie completes a link that the machine has claimed.
func (m *machine) tie(l *link, proxy LValue, v vm.Value) {
	if len(m.young) >= mostYoung && !m.isAdopting {
		m.age()
	}
	l.proxy, l.id, l.handle = proxy, m.thread.KeyIdentity(v.Ref()), m.thread.NewHandle(v, "Go")
	m.young[l.id] = l
}

// proxyOf gives nil if Go has none.
func (m *machine) proxyOf(v vm.Value) LValue {
	if !m.vm.Proxies().HasIdentity(v) {
		return nil
	}
	id := m.thread.KeyIdentity(v.Ref())
	if l := m.young[id]; l != nil {
		return l.proxy
	} else if aged, ok := m.aged[id]; ok {
		if l := aged.link.Value(); l != nil {
			return l.proxy
		}
		m.forget(id, aged)
	}
	return nil
}

func (m *machine) forget(id identity, aged agedLink) {
	m.thread.ReleaseHandle(aged.handle)
	delete(m.aged, id)
}

func (m *machine) age() {
	if cycles := readMetric("/gc/cycles/total:gc-cycles"); cycles != m.goCycles {
		m.goCycles = cycles
		m.sweep()
	}
	m.weaken()
	if isWorthCollecting(stats.Bytes(len(m.aged))*proxyCost, stats.Bytes(m.agedSurvivors)*proxyCost) {
		m.shed()
	}
}

func (m *machine) weaken() {
	if m.aged == nil {
		m.aged = make(map[identity]agedLink, len(m.young))
	}
	for id, l := range m.young {
		m.aged[id] = agedLink{weak.Make(l), l.handle}
	}
	clear(m.young)
}

// sweep lets go of the objects whose proxies Go has collected, and reports whether there were any.
func (m *machine) sweep() bool {
	before := len(m.aged)
	for id, aged := range m.aged {
		if aged.link.Value() == nil {
			m.forget(id, aged)
		}
	}
	return len(m.aged) < before
}

// shed has Go collect, and then sweeps.
func (m *machine) shed() bool {
	m.mayChange()
	m.weaken()
	m.forgetRecent()
	m.long = nil
	runtime.GC()
	hasFreed := m.sweep()
	m.agedSurvivors, m.mayShed = len(m.aged), hasFreed
	return hasFreed
}

// onRefusal keeps what Go has dropped from causing a memory error.
func (m *machine) onRefusal(refusal *stats.Refusal) bool {
	if m.countFootprint(); !m.mayShed || refusal.Requested > refusal.Limit {
		return false
	}
	return m.shed() || refusal.Bound != stats.BoundLimit && releaseDroppedStates()
}

// pace follows the heap's collections. Small proxies can hold large objects, so Go must also collect when the
// heap has grown. May collect.
func (m *machine) pace() {
	if m.mayShed = true; m.epoch != m.thread.Epoch() {
		m.afterCollection()
	}
}

func (m *machine) afterCollection() {
	m.countFootprint()
	occupied := m.vm.Occupied()
	if m.settled = min(m.settled, occupied); isWorthCollecting(occupied, m.settled) {
		if m.shed() {
			m.vm.CollectAll()
		}
		m.settled, m.mayShed = m.vm.Occupied(), true
	}
	m.epoch = m.thread.Epoch()
}
