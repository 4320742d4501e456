package lua

import (
	"reflect"
	"sync/atomic"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// The object of a userdata, a Go function or a channel is in a table with weak values. It is in the list, if the
// Go value has a seat for that machine. Otherwise it is under the address of its Go value: Go does not move
// that, nor reuse it while the object is there to keep it alive.

const (
	// hostedCost is about the Go memory of such a value.
	hostedCost = 80
	// hostedPerCollection bounds the dead objects that wait for a collection: what their Go values hold is
	// unknown, and may be large.
	hostedPerCollection = 1024
	// firstSeats is the length that the list starts with.
	firstSeats = 32
)

// seat is 0 until a value first enters Lua, and then has the number of that machine above a key in its list.
// It is atomic, since states may share the value.
type seat uint64

func (s *seat) load() (machine, key uint32) {
	word := atomic.LoadUint64((*uint64)(s))
	return uint32(word >> 32), uint32(word)
}

// take reports false if the seat is another machine's.
func (s *seat) take(machine, key uint32) bool {
	word := atomic.LoadUint64((*uint64)(s))
	return (word == 0 || uint32(word>>32) == machine) && atomic.CompareAndSwapUint64((*uint64)(s), word, uint64(machine)<<32|uint64(key))
}

func seatOf(lv LValue) *seat {
	switch v := lv.(type) {
	case *LUserData:
		if v != nil {
			return &v.seat
		}
	case *LFunction:
		if v != nil {
			return &v.seat
		}
	}
	return nil
}

// hosting is a machine's part in that.
type hosting struct {
	hosted      link // has only the table
	hostedCount int
	// The search for a free key goes round the list.
	seats, lastSeat, seatsFound uint32
}

func hostedKey(lv LValue) vm.Value { return raw.Immediate(uint64(reflect.ValueOf(lv).Pointer()) >> 3) }

func (m *machine) hostedTable() vm.Value {
	if l := &m.hosted; l.epoch != m.thread.Epoch() || l.object == vm.Nil {
		l.object, l.epoch = held(m.vm, m.template.hosted), m.thread.Epoch()
	}
	return m.hosted.object
}

// findHosted gives nil if a Go value has no object.
func (m *machine) findHosted(lv LValue) vm.Value {
	if s := seatOf(lv); s != nil {
		switch machine, key := s.load(); machine {
		case 0:
			return vm.Nil
		case m.number:
			if object := m.vm.Tables().RawGetInt(m.hostedTable(), int64(key)); m.vm.Proxies().HostOf(object) == any(lv) {
				return object
			}
			return vm.Nil
		}
	} else if _, isChannel := lv.(LChannel); !isChannel {
		return vm.Nil
	}
	return m.vm.Tables().RawGet(m.hostedTable(), hostedKey(lv))
}

// freeKey doubles the list if a round finds it three quarters full.
func (m *machine) freeKey() uint32 {
	for t := m.hostedTable(); ; {
		if m.lastSeat == m.seats {
			if m.seatsFound > m.seats/4 {
				m.lastSeat = 0
			} else {
				m.seats = max(2*m.seats, firstSeats)
			}
			m.seatsFound = 0
		}
		if m.lastSeat++; m.vm.Tables().RawGetInt(t, int64(m.lastSeat)) == vm.Nil {
			m.seatsFound++
			return m.lastSeat
		}
	}
}

// host records a new object. May collect.
func (m *machine) host(lv LValue, object vm.Value) vm.Value {
	key, s := m.freeKey(), seatOf(lv)
	isSeated := s != nil && s.take(m.number, key)
	m.hostedCount++
	isCollectionDue := m.hostedCount%hostedPerCollection == 0 && !m.vm.Collector().IsStopped()
	if isSeated && !isCollectionDue && m.vm.Proxies().FillItem(m.hostedTable(), int(key), object) {
		return object
	}
	root := m.thread.PushRoot(object)
	if isSeated {
		m.vm.Tables().RawSetInt(m.hostedTable(), int64(key), object)
	} else {
		m.vm.Tables().RawSet(m.hostedTable(), hostedKey(lv), object)
	}
	if isCollectionDue {
		m.vm.Proxies().CollectNursery()
	}
	object = m.thread.Root(root)
	m.thread.TruncateRoots(root)
	return object
}

// May collect.
func (m *machine) userdataValue(ud *LUserData) vm.Value {
	if ud == nil {
		return vm.Nil
	} else if ud.link != nil {
		return m.linked(ud.link, LTUserData)
	} else if u := m.findHosted(ud); u != vm.Nil {
		return u
	}
	if meta := metatableIn(ud.Metatable); meta != nil && meta.owner.Load() != m {
		m.value(meta)                           // now, so that it counts
		if u := m.findHosted(ud); u != vm.Nil { // its own metatable holds it
			return u
		}
	}
	u := m.vm.NewUserdata(ud, hostedCost, 0)
	m.vm.Proxies().Veil(u)
	return m.host(ud, u)
}

// May collect.
func (m *machine) functionValue(fn *LFunction) vm.Value {
	if fn == nil {
		return vm.Nil
	} else if fn.builtin != 0 && fn.link.owner.Load() != m {
		return m.vm.Proxies().NewBuiltin(int(fn.builtin))
	} else if fn.link != nil {
		return m.linked(fn.link, LTFunction)
	} else if !fn.IsG {
		return m.instantiate(fn)
	} else if function := m.findHosted(fn); function != vm.Nil {
		return function
	}
	return m.host(fn, m.vm.Proxies().NewFunction(goFunctionNative, fn, hostedCost))
}

// May collect.
func (m *machine) channelValue(ch LChannel) vm.Value {
	if u := m.findHosted(ch); u != vm.Nil {
		return u
	}
	return m.newChannelObject(ch, 0)
}

// newChannelObject makes a userdata, whose user value is for chargeQueued. May collect.
func (m *machine) newChannelObject(ch LChannel, charge stats.Bytes) vm.Value {
	s := m.vm
	if !m.hasChannels {
		m.hasChannels = true
		s.Proxies().Redefine(held(s, m.template.typeFunction), typeNative)
	}
	u := s.NewUserdata(ch, hostedCost+charge, 1)
	s.Proxies().PutMetatable(u, held(s, m.template.channels))
	return m.host(ch, u)
}

// typeWithChannels takes the place of type, which the cores know, once a state has a channel.
func typeWithChannels(s *vm.State) vm.Results {
	if _, isChannel := s.HostOf(s.CheckAny(1)).(LChannel); isChannel {
		s.Push(s.Strings().New(LTChannel.String()))
	} else {
		s.Push(s.TypeString(s.Get(1)))
	}
	return 1
}
