package lua

import (
	"fmt"
	"sync/atomic"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

type identity = raw.Identity

// link ties a proxy to its object.
type link struct {
	owner  atomic.Pointer[machine] // whose lock guards the rest
	handle raw.Handle
	id     identity
	proxy  LValue
	object vm.Value // what the handle had in this epoch
	epoch  uint64

	machine   uint32 // the number of the one that gave the id
	earlyName atomic.Uint32
}

// earlyNames counts the values that have been described before they had an object.
var earlyNames atomic.Uint32

// describe gives a text that stays the same, and that no other value in the process has.
func (l *link) describe(kind LValueType) string {
	if l.id == 0 && l.earlyName.Load() == 0 {
		l.earlyName.CompareAndSwap(0, earlyNames.Add(2)+1) // odd, and so never 0
	}
	if n := l.earlyName.Load(); n != 0 {
		return describe(kind, 0, identity(n))
	}
	return describe(kind, l.machine, l.id)
}

func describe(kind LValueType, machine uint32, id identity) string {
	return fmt.Sprintf("%v: 0x%x%010x", kind, machine, uint64(id))
}

// enterOwner gives nil if the link is cut.
func (l *link) enterOwner() *machine {
	if m := l.owner.Load(); m != nil && m.thread.TryLockAndUnpark() {
		if l.owner.Load() == m {
			m.vm.Follow()
			return m
		}
		m.thread.ParkAndUnlock()
	}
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

// proxies finds the proxy of an object.
type proxies struct {
	strong linkSet
	young  []*link // those of them that have not aged yet
	aging
}

func (m *machine) object(l *link) vm.Value {
	if l.epoch != m.thread.Epoch() {
		m.follow(l)
	}
	return l.object
}

// follow finds an object again after a pause of the heap's.
func (m *machine) follow(l *link) {
	l.object, l.epoch = held(m.vm, l.handle), m.thread.Epoch()
}

func (m *machine) register(l *link, proxy LValue, v vm.Value) {
	l.owner.Store(m)
	m.tie(l, proxy, v)
}

// tie completes a link that the machine has claimed.
func (m *machine) tie(l *link, proxy LValue, v vm.Value) {
	if m.newcomers++; m.newcomers%mostYoung == 0 && !m.isAdopting {
		m.shedIfPastLimit()
	}
	if l.proxy, l.id = proxy, m.thread.KeyIdentity(v.Ref()); !m.isReleased { // or else nothing will collect
		l.handle = m.thread.NewHandle(v, "") // with no name, so that explanations prefer the script's
	}
	l.object, l.epoch, l.machine = v, m.thread.Epoch(), m.number
	m.strong.add(l)
	m.young = append(m.young, l)
}

// proxyOf gives nil if Go has none.
func (m *machine) proxyOf(v vm.Value) LValue {
	if !m.vm.Proxies().HasIdentity(v) {
		return nil
	}
	if l := m.strong.find(m.thread.KeyIdentity(v.Ref())); l != nil {
		return l.proxy
	}
	return nil
}
