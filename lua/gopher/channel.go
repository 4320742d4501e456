package lua

import (
	"reflect"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

var makeChannelNative, selectNative, sendNative, receiveNative, closeChannelNative, describeChannelNative *vm.Native

func init() {
	makeChannelNative = vm.Builtin(vm.Native{Call: makeChannel})
	selectNative, sendNative, receiveNative = builtin(channelSelect), builtin(channelSend), builtin(channelReceive)
	closeChannelNative = builtin(func(L *LState) int {
		close(L.CheckChannel(1))
		return 0
	})
	describeChannelNative = builtin(func(L *LState) int {
		L.Push(LString(LChannel(L.CheckChannel(1)).String()))
		return 1
	})
}

func makeChannel(s *vm.State) vm.Results {
	const slotSize, mostSlots = 16, 1 << 40
	slots := s.OptInt(1, 0)
	if slots < 0 || slots > mostSlots {
		s.ArgError(1, "size out of range")
	}
	size := stats.Bytes(slots) * slotSize
	s.Charge(size) // before Go is asked for it
	s.Uncharge(size)
	s.Push(machineOf(s).newChannelObject(make(LChannel, slots), size))
	return 1
}

func channelSend(L *LState) int {
	ch := L.CheckChannel(1)
	L.choose([]reflect.SelectCase{L.sending(ch, L.CheckAny(2), 2)})
	return 0
}

func channelReceive(L *LState) int {
	_, v, ok := L.choose([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(L.CheckChannel(1))}})
	L.Push(LBool(ok))
	L.Push(v)
	return 2
}

func channelSelect(L *LState) int {
	cases := make([]reflect.SelectCase, L.GetTop())
	for i := range cases {
		cases[i] = L.selectCase(i + 1)
	}
	chosen, v, ok := L.choose(cases)
	description := L.CheckTable(chosen + 1)
	if handler, isThere := description.RawGetInt(description.Len()).(*LFunction); isThere {
		args := map[reflect.SelectDir][]LValue{reflect.SelectRecv: {LBool(ok), v}, reflect.SelectSend: {description.RawGetInt(3)}}
		L.callOne(handler, args[cases[chosen].Dir]...)
	}
	L.Push(LNumber(chosen + 1))
	L.Push(v)
	L.Push(LBool(ok))
	return 3
}

func (ls *LState) selectCase(n int) reflect.SelectCase {
	description := ls.CheckTable(n)
	direction, isNamed := description.RawGetInt(1).(LString)
	ch, isChannel := description.RawGetInt(2).(LChannel)
	switch {
	case direction == "default":
		return reflect.SelectCase{Dir: reflect.SelectDefault}
	case isNamed && direction != "<-|" && direction != "|<-":
		ls.ArgError(n, "invalid channel direction:"+string(direction))
	case !isNamed || !isChannel:
		ls.ArgError(n, "invalid select case")
	case direction == "<-|":
		return ls.sending(ch, description.RawGetInt(3), n)
	}
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf((chan LValue)(ch))}
}

// choose is reflect.Select that ends with the context.
func (ls *LState) choose(cases []reflect.SelectCase) (chosen int, received LValue, ok bool) {
	n := len(cases)
	if ls.ctx != nil {
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ls.ctx.Done())})
	}
	chosen, v, ok := reflect.Select(cases)
	if received = LNil; chosen == n {
		ls.RaiseError("%v", ls.ctx.Err())
	} else if ok {
		received, _ = v.Interface().(LValue)
	}
	if c := cases[chosen]; c.Dir != reflect.SelectDefault && c.Chan.Cap() > 0 {
		ls.m.chargeQueued(c.Chan.Interface().(chan LValue), 0)
	}
	return chosen, orNil(received), ok
}

func (ls *LState) sending(ch chan LValue, v LValue, argument int) reflect.SelectCase {
	var p parcel
	if v = p.pack(v); p.isUnsendable {
		ls.ArgError(argument, "can not send a function, userdata, thread or table that has a metatable")
	} else if cap(ch) > 0 && p.size > 0 {
		ls.m.chargeQueued(ch, p.size)
	}
	return reflect.SelectCase{Dir: reflect.SelectSend, Chan: reflect.ValueOf(ch), Send: reflect.ValueOf(&v).Elem()}
}

// parcel copies a value for another state, since a table cannot be in two.
type parcel struct {
	copies       map[*LTable]*LTable
	due          []*LTable
	size         stats.Bytes
	isUnsendable bool
}

func (p *parcel) pack(v LValue) LValue {
	v = p.copy(v)
	for len(p.due) > 0 && !p.isUnsendable {
		tb := p.due[0]
		p.due = p.due[1:]
		tb.ForEach(func(key, value LValue) {
			p.size += entryWeight
			p.copies[tb].RawSet(p.copy(key), p.copy(value))
		})
	}
	return v
}

func (p *parcel) copy(lv LValue) LValue {
	switch v := lv.(type) {
	case LString:
		p.size += stats.Bytes(len(v))
	case *LFunction, *LUserData, *LState:
		p.isUnsendable = true
	case *LTable:
		if p.copies == nil {
			p.copies = map[*LTable]*LTable{}
		}
		if p.copies[v] == nil {
			p.copies[v], p.due = &LTable{Metatable: LNil}, append(p.due, v)
			p.size, p.isUnsendable = p.size+tableWeight, p.isUnsendable || metatableIn(v.Metatable) != nil
		}
		return p.copies[v]
	}
	return lv
}

// queued is the Go value of a userdata that is only a charge.
type queued struct{}

// chargeQueued counts what a script puts in a channel's buffer against its limit. The channel's object keeps a
// queue of charges, no longer than the buffer is full, and they die with it. Its ends are under 0 and -1.
func (m *machine) chargeQueued(ch LChannel, size stats.Bytes) {
	m.whileOpen(func() {
		s, tables := m.vm, m.vm.Tables()
		m.push(ch)
		channel := s.Top()
		if queue, _ := s.UserValue(s.Get(channel), 1); queue == vm.Nil {
			queue = tables.NewDictionary(4)
			s.SetUserValue(s.Get(channel), 1, queue)
		}
		queue := func() vm.Value {
			queue, _ := s.UserValue(s.Get(channel), 1)
			return queue
		}
		if s.IsTable(queue()) { // the debug library can replace it
			oldest, _ := s.AsInt(tables.RawGetInt(queue(), 0))
			newest, _ := s.AsInt(tables.RawGetInt(queue(), -1))
			for ; newest-oldest > int64(len(ch)); oldest++ {
				s.Burn(1)
				tables.RawSetInt(queue(), oldest+1, vm.Nil)
			}
			if size > 0 {
				newest++
				charge := s.NewUserdata(queued{}, size, 0)
				tables.RawSetInt(queue(), newest, charge)
			}
			tables.RawSetInt(queue(), 0, vm.SmallInt(int(oldest)))
			tables.RawSetInt(queue(), -1, vm.SmallInt(int(newest)))
		}
		s.Pop()
	})
}
