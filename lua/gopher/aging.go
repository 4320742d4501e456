package lua

import (
	"runtime"
	"slices"
	"weak"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// A weak pointer shows whether Go has dropped a proxy. It costs more than a short-lived state's whole use of
// one, and a field that is assigned to a weak proxy goes with it. So proxies are weak for as short a time as can be:
//
//  1. The young ones become weak in batches, as Go hands over to Lua, and their fields are noted then.
//  2. Any use of a weak one makes it young again.
//  3. One that outlasts Go's collections is strong from then on, but for the moment of a shed.
type aging struct {
	weak map[identity]weakLink

	goCycles  uint64      // when weak was last swept
	newcomers int         // since their number was last considered
	survivors int         // of the last shed
	settled   stats.Bytes // the least that has been occupied since then
	mayShed   bool        // Go has run since then
}

type weakLink struct {
	link      weak.Pointer[link]
	handle    raw.Handle
	metatable raw.Handle // if it has one
	since     uint64     // in Go's cycles
}

const (
	mostYoung = 4096
	// proxyCost is about the Go memory of a proxy and its entries.
	proxyCost = 256
	// noEpoch sends the next use of a link to follow.
	noEpoch = ^uint64(0)
)

// strengthen is for a link that is weak.
func (m *machine) strengthen(l *link) {
	m.release(m.weak[l.id].metatable)
	delete(m.weak, l.id)
	m.strong.add(l)
}

func (m *machine) renew(l *link) {
	m.strengthen(l)
	m.young = append(m.young, l)
}

func (m *machine) release(h raw.Handle) {
	if h != (raw.Handle{}) {
		m.thread.ReleaseHandle(h)
	}
}

// forget gives an object its metatable back.
func (m *machine) forget(id identity, w weakLink) {
	if object := held(m.vm, w.handle); m.vm.IsTable(object) || m.vm.Type(object) == vm.TypeUserdata {
		meta := vm.Nil
		if w.metatable != (raw.Handle{}) {
			meta = held(m.vm, w.metatable)
		}
		m.vm.Proxies().PutMetatable(object, meta)
	}
	m.release(w.metatable)
	m.release(w.handle)
	delete(m.weak, id)
}

// tableIn gives the table in the field that the heap needs of a proxy, or nil.
func tableIn(proxy LValue) *LTable {
	if field := metatableField(proxy); field != nil {
		return metatableIn(*field)
	} else if fn, ok := proxy.(*LFunction); ok && fn.envUpvalue > 0 {
		return fn.Env
	}
	return nil
}

// weaken leaves alone a link whose field the heap cannot have without collecting. The metatables must be veiled.
func (m *machine) weaken(l *link) {
	fn, _ := l.proxy.(*LFunction)
	inField := tableIn(l.proxy)
	if m.strong.find(l.id) != l || fn != nil && fn.isWatched || inField != nil && inField.owner.Load() != m {
		return
	}
	w := weakLink{link: weak.Make(l), handle: l.handle, since: m.goCycles}
	if inField != nil && fn != nil {
		m.vm.Proxies().VeilEnvironment(held(m.vm, l.handle), fn.envUpvalue, held(m.vm, inField.handle))
	} else if inField != nil {
		w.metatable = m.thread.NewHandle(held(m.vm, inField.handle), "metatable of a value of Go's")
	}
	if m.weak == nil {
		m.weak = make(map[identity]weakLink, len(m.young))
	}
	m.weak[l.id], l.epoch = w, noEpoch
	m.strong.remove(l)
}

// May collect.
func (m *machine) age() {
	if cycles := readMetric("/gc/cycles/total:gc-cycles"); cycles != m.goCycles {
		m.goCycles = cycles
		m.sweep(cycles - min(cycles, 2)) // the first may have been under way
	}
	for i := 0; i < len(m.young); i++ {
		if tb := tableIn(m.young[i].proxy); tb != nil && tb.owner.Load() == nil && m.vm.Reserve(0) && m.vm.Try(nil, func() { m.value(tb) }) != nil {
			m.vm.Pop() // the error is for a script that needs the table
			break
		}
	}
	m.endWatches()
	for _, l := range m.young {
		m.weaken(l)
	}
	m.young = slices.Delete(m.young, 0, len(m.young))
	m.shedIfMany()
}

// sweep lets go of the objects whose proxies Go has collected, and reports whether there were any. Those that
// have been weak since before a cycle become strong.
func (m *machine) sweep(cycle uint64) (hasFreed bool) {
	for id, w := range m.weak {
		if l := w.link.Value(); l == nil {
			m.forget(id, w)
			hasFreed = true
		} else if w.since < cycle {
			m.strengthen(l)
		}
	}
	return hasFreed
}

func (m *machine) shedIfMany() {
	m.newcomers = 0
	size := stats.Bytes(m.strong.len+len(m.weak)) * proxyCost
	if isWorthCollecting(size, stats.Bytes(m.survivors)*proxyCost, stats.Bytes(m.strong.len)*proxyCost) {
		m.shed()
	}
}

// shed has Go collect, and then sweeps.
func (m *machine) shed() bool {
	m.mayChange()
	m.veilMetatables()
	for l := range m.strong.all() {
		m.weaken(l)
	}
	m.young, m.long = nil, nil
	runtime.GC()
	hasFreed := m.sweep(^uint64(0))
	m.survivors, m.mayShed = m.strong.len, hasFreed
	return hasFreed
}

// onRefusal keeps what Go has dropped from causing a memory error.
func (m *machine) onRefusal(refusal *stats.Refusal) bool {
	if m.countFootprint(); !m.mayShed || refusal.Requested > refusal.Limit {
		return false
	}
	before := releases.Load()
	if m.shed() {
		return true
	} else if refusal.Bound == stats.BoundLimit {
		return false
	}
	releaseDroppedStates()
	m.mayShed = releases.Load() != before
	return m.mayShed
}

// pace follows the heap's collections. Small proxies can hold large objects, so Go must also collect when the
// heap has grown. May collect.
func (m *machine) pace() {
	if m.mayShed = true; m.epoch != m.thread.Epoch() || len(m.young) >= mostYoung {
		m.catchUpWithHeap()
	}
}

// May collect.
func (m *machine) catchUpWithHeap() {
	if len(m.young) >= mostYoung {
		m.age()
	}
	m.countFootprint()
	occupied := m.vm.Occupied()
	if m.settled = min(m.settled, occupied); isWorthCollecting(occupied, m.settled, stats.Bytes(m.strong.len)*proxyCost) {
		if m.shed() {
			m.vm.CollectAll()
		}
		m.settled, m.mayShed = m.vm.Occupied(), true
	}
	m.epoch = m.thread.Epoch()
}
