package lua

import (
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Only a weak pointer shows whether Go has dropped a proxy, and a field that is assigned to a weak proxy goes
// with it. So proxies are weak only within a shed, which notes their fields, has Go collect, and gives the
// objects the fields of those that have gone, all while the host waits.
//
// Rule reads-do-not-shed: any goroutine may read tables, and the one that uses the state does not wait for it. So
// sheds are left to calls and stores, unless the proxies outgrow the limit first. A finalizer could give a proxy
// back with its fields, but Go never collects a cycle that has one, and dies if the host sets another.
//
// A shed cannot allocate in the heap. It spares a proxy whose fields need that, until age has settled them.
type aging struct {
	hasAged   bool        // young is not all the links
	newcomers int         // since their number was last considered
	survivors int         // of the last shed
	spared    int         // those of them that were not settled
	settled   stats.Bytes // the least that has been occupied since then
	mayShed   bool        // Go has run since then
}

type weakLink struct {
	link    weak.Pointer[link]
	handle  raw.Handle
	inField vm.Value // the object of what tableIn gave
}

const (
	// fewYoung are not worth aging, and mostYoung are not left until the heap collects.
	fewYoung, mostYoung = 128, 4096
	// proxyCost is about the Go memory of a proxy and its entries.
	proxyCost = 256
	// The memory of dropped proxies that is worth a collection is Go's live heap, within these bounds.
	leastAllowance, mostAllowance = 4 * tenure.MiB, 256 * tenure.MiB
)

// proxyDebts is the memory of the proxies that all states may be keeping for nothing.
var proxyDebts atomic.Int64

func (m *machine) release(h raw.Handle) {
	if h != (raw.Handle{}) {
		m.thread.ReleaseHandle(h)
	}
}

// weaken is for a link that is settled. The metatables must be veiled.
func (m *machine) weaken(l *link) weakLink {
	w := weakLink{link: weak.Make(l), handle: l.handle, inField: m.known(tableIn(l.proxy))}
	if fn, ok := l.proxy.(*LFunction); ok && w.inField != vm.Nil {
		m.vm.Proxies().VeilEnvironment(held(m.vm, l.handle), fn.envUpvalue, w.inField)
	}
	return w
}

// forget gives an object the field of its proxy, which has gone.
func (m *machine) forget(w weakLink) {
	switch object := held(m.vm, w.handle); m.vm.Type(object) {
	case vm.TypeTable, vm.TypeUserdata:
		m.vm.Proxies().PutMetatable(object, w.inField)
	case vm.TypeThread:
		m.vm.Coroutines().SetEnvironmentOf(object, w.inField)
	}
	m.release(w.handle)
}

// age settles the young. May collect.
func (m *machine) age() {
	due, spared := slices.DeleteFunc(m.young, m.isSettled), m.spared
	m.young, m.hasAged, m.spared = nil, true, 0
	unsettled := len(due)
	for i := 0; i < len(due) && m.vm.Reserve(0); i++ {
		if failure := m.vm.Try(nil, func() { m.settle(due[i]) }); failure == nil {
			due[i] = nil // a shed meanwhile may have it
			unsettled--
		} else if m.vm.Pop(); failure.Refusal != nil { // the error is for a script that needs the field
			break
		}
	}
	m.survivors = max(m.survivors-max(spared-unsettled, 0), 0) // Go may have dropped those
	m.shedIfMany()
}

// shedIfMany lets a state that is alone keep as much as Go's own heap. A collection of Go's serves only the
// state that sheds, so among n states each keeps 1/√n of that: memory and collections share the cost.
func (m *machine) shedIfMany() {
	m.newcomers = 0
	debt, all := m.countProxies()
	allowance := min(max(stats.Bytes(readMetric("/gc/heap/live:bytes"))-all, leastAllowance), mostAllowance)
	if math.Sqrt(float64(debt)*float64(all)) > float64(allowance) {
		m.shed()
	}
}

// shedIfDue comes before a store or a call gives a Go value an object.
func (m *machine) shedIfDue() {
	if m.newcomers >= mostYoung && !m.isAdopting {
		m.shedIfMany()
	}
}

// shedIfPastLimit bounds the proxies that reads make.
func (m *machine) shedIfPastLimit() {
	if debt, _ := m.countProxies(); debt > max(m.limit(), leastAllowance) {
		m.shed()
	}
}

// countProxies gives the machine's part of proxyDebts, and the whole.
func (m *machine) countProxies() (debt, all stats.Bytes) {
	size := int64(max(m.strong.len-2*m.survivors, 0)) * proxyCost
	return stats.Bytes(size), stats.Bytes(proxyDebts.Add(size - m.counted.proxies.Swap(size)))
}

// shed lets go of the objects whose proxies Go has dropped, and reports whether there were any.
func (m *machine) shed() (hasFreed bool) {
	m.mayChange()
	m.veilMetatables()
	m.young, m.hasAged, m.long = nil, true, nil
	links, watched := make([]weakLink, 0, m.strong.len), []*link(nil)
	for l := range m.strong.all() {
		if fn, ok := l.proxy.(*LFunction); ok && fn.isWatched {
			watched = append(watched, l)
		} else if m.isSettled(l) {
			links = append(links, m.weaken(l))
		} else {
			m.young = append(m.young, l)
		}
	}
	m.strong.clear()
	runtime.GC()
	for _, l := range append(watched, m.young...) {
		m.strong.add(l)
	}
	for _, w := range links {
		if l := w.link.Value(); l != nil {
			m.strong.add(l)
		} else {
			m.forget(w)
			hasFreed = true
		}
	}
	m.survivors, m.spared, m.mayShed = m.strong.len, len(m.young), hasFreed
	m.countProxies()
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
	if m.mayShed = true; m.epoch != m.thread.Epoch() || len(m.young) >= mostYoung || m.spared > 0 {
		m.catchUpWithHeap()
	}
}

// May collect.
func (m *machine) catchUpWithHeap() {
	if len(m.young) > fewYoung || m.spared > 0 {
		m.age()
	}
	m.countFootprint()
	occupied := m.vm.Collector().Occupied()
	if m.settled = min(m.settled, occupied); isWorthCollecting(occupied, m.settled, stats.Bytes(proxyDebts.Load())) {
		if m.shed() {
			m.vm.Collector().CollectAll()
		}
		m.settled, m.mayShed = m.vm.Collector().Occupied(), true
	}
	m.epoch = m.thread.Epoch()
}
