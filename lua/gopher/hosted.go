package lua

import (
	"reflect"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// The object of a userdata, a Go function or a channel is in a table with weak values, under the address of
// its Go value. Go does not move that, nor reuse it while the object is there to keep it alive.

const (
	// hostedCost is about the Go memory of such a value.
	hostedCost = 80
	// hostedPerCollection bounds the dead objects that wait for a collection: what their Go values hold is
	// unknown, and may be large.
	hostedPerCollection = 1024
)

func hostedKey(lv LValue) vm.Value { return raw.Immediate(uint64(reflect.ValueOf(lv).Pointer()) >> 3) }

// findHosted gives nil if a Go value has no object.
func (m *machine) findHosted(lv LValue) vm.Value {
	switch lv.(type) {
	case *LUserData, *LFunction, LChannel:
		return m.vm.Tables().RawGet(held(m.vm, m.template.hosted), hostedKey(lv))
	}
	return vm.Nil
}

// host records a new object. May collect.
func (m *machine) host(lv LValue, object vm.Value) vm.Value {
	root := m.thread.PushRoot(object)
	m.vm.Tables().RawSet(held(m.vm, m.template.hosted), hostedKey(lv), object)
	if m.hostedCount++; m.hostedCount%hostedPerCollection == 0 && !m.vm.IsStopped() {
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
	} else if ud.hasCrossed {
		if u := m.findHosted(ud); u != vm.Nil {
			return u
		}
	}
	meta := metatableIn(ud.Metatable)
	m.value(meta) // now, since an adoption needs slots
	if meta != nil && ud.hasCrossed {
		if u := m.findHosted(ud); u != vm.Nil { // its own metatable holds it
			return u
		}
	}
	u := m.vm.NewUserdata(ud, hostedCost, 0)
	if m.vm.Proxies().Veil(u); !ud.hasCrossed {
		ud.hasCrossed = true
	}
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
