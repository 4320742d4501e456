package stdlib

import (
	"math"

	"github.com/tenure/tenure/lua/internal/vm"
)

var tableFunctions = []function{
	intrinsic("insert", tableInsert, vm.IntrinsicInsert),
	plain("concat", tableConcat),
	plain("move", tableMove),
	plain("pack", tablePack),
	intrinsic("remove", tableRemove, vm.IntrinsicRemove),
	plain("sort", tableSort),
	intrinsic("unpack", tableUnpack, vm.IntrinsicUnpack),
}

func pushTable(s *vm.State) vm.Slot { return pushLibrary(s, tableFunctions, 0) }

// elementCost is the steps that it takes to read or write an element of any table.
const elementCost = 2

// checkTable checks that an argument is a table, or has the metamethods to pass for one.
func checkTable(s *vm.State, i vm.Slot, events ...vm.Event) {
	s.Proxies().Unveil(i)
	if v := s.Get(i); !s.IsTable(v) {
		for _, event := range events {
			if s.Metamethod(v, event) == vm.Nil {
				s.ArgTypeError(i, "table")
			}
		}
	}
}

// checkLength gives the length of the first argument, which is to be read and written. May collect.
func checkLength(s *vm.State) int64 {
	if _, isPlain := s.Tables().PlainList(s.Get(1)); isPlain {
		return s.Tables().RawLen(s.Get(1))
	}
	checkTable(s, 1, vm.EventIndex, vm.EventNewIndex, vm.EventLen)
	return length(s)
}

// length gives that of the first argument, with metamethods. May collect.
func length(s *vm.State) int64 {
	if s.Tables().IsRawToLibraries(s.Get(1)) {
		return s.Tables().RawLen(s.Get(1))
	}
	return s.Len(s.Get(1))
}

// plainRange lends the elements from first to last, if there are some and all lie in a plain list.
func plainRange(s *vm.State, t vm.Slot, first, last int64) ([]vm.Value, bool) {
	list, isPlain := s.Tables().PlainList(s.Get(t))
	if !isPlain || first < 1 || first > last || last > int64(len(list)) {
		return nil, false
	}
	return list[first-1 : last], true
}

// element reads the first argument, with metamethods. May collect.
func element(s *vm.State, i int64) vm.Value {
	if v := s.Tables().ListItem(s.Get(1), i); v != vm.Nil {
		return v
	}
	if s.Tables().IsRawToLibraries(s.Get(1)) {
		return s.Tables().RawGetInt(s.Get(1), i)
	}
	return s.IndexInt(s.Get(1), i)
}

// setElement writes the table in a slot, with metamethods. May collect.
func setElement(s *vm.State, t vm.Slot, i int64, v vm.Value) {
	if s.Tables().ReplaceListItem(s.Get(t), i, v) {
		return
	}
	if _, isPlain := s.Tables().PlainList(s.Get(t)); isPlain {
		s.Tables().RawSetInt(s.Get(t), i, v)
	} else {
		s.SetIndexInt(s.Get(t), i, v)
	}
}

// moveElements copies n elements from the first argument, in an order that suits an overlap.
// May collect.
func moveElements(s *vm.State, from int64, destination vm.Slot, to, n int64, backwards bool) {
	for n > 0 {
		source, sourceIsPlain := plainRange(s, 1, from, from+n-1)
		if target, isPlain := plainRange(s, destination, to, to+n-1); isPlain && sourceIsPlain {
			s.BurnBytes(8 * len(source))
			copy(target, source)
			s.Tables().TouchList(s.Get(destination), int(to-1), int(to-1+n))
			return
		}
		// One store may grow the list to take all the rest.
		s.Burn(2 * elementCost)
		if n--; backwards {
			setElement(s, destination, to+n, element(s, from+n))
		} else {
			setElement(s, destination, to, element(s, from))
			from, to = from+1, to+1
		}
	}
}

// mustGrowFor reports whether the first argument is plain, and its list has no slot i. Growing may run
// finalizers that move its end.
func mustGrowFor(s *vm.State, i int64) bool {
	list, isPlain := s.Tables().PlainList(s.Get(1))
	return isPlain && i > int64(len(list))
}

func tableInsert(s *vm.State) vm.Results {
	s.Proxies().Unveil(1) // so that a core can do the next
	end := checkLength(s) + 1
	if s.Compat {
		s.SetTop(min(s.Top(), 3))
	}
	switch s.Top() {
	case 2:
		if mustGrowFor(s, end) {
			s.Tables().Append(s.Get(1), s.Get(2))
		} else {
			setElement(s, 1, end, s.Get(2))
		}
	case 3:
		at := s.CheckInt(2)
		isInside := uint64(at-1) < uint64(end)
		if !isInside && !s.Compat {
			s.ArgError(2, "position out of bounds")
		}
		if isInside && s.Get(3) != vm.Nil && mustGrowFor(s, end) {
			if end = s.Tables().Append(s.Get(1), s.Get(3)); end <= at {
				return 0
			}
		}
		if isInside && at < end {
			moveElements(s, at, 1, at+1, end-at, true)
		}
		setElement(s, 1, at, s.Get(3))
	default:
		s.Errorf("wrong number of arguments to 'insert'")
	}
	return 0
}

func tableRemove(s *vm.State) vm.Results {
	last := checkLength(s)
	at := s.OptInt(2, last)
	if s.Compat && at < 1 {
		at = last
	}
	if at != last && uint64(at-1) > uint64(last) {
		if s.Compat {
			return one(s, vm.Nil)
		}
		s.ArgError(2, "position out of bounds")
	}
	if s.Push(element(s, at)); at < last {
		moveElements(s, at+1, 1, at, last-at, false)
	}
	setElement(s, 1, max(at, last), vm.Nil)
	return 1
}

func tableMove(s *vm.State) vm.Results {
	first, last, to, destination := s.CheckInt(2), s.CheckInt(3), s.CheckInt(4), vm.Slot(1)
	if s.Get(5) != vm.Nil {
		destination = 5
	}
	checkTable(s, 1, vm.EventIndex)
	checkTable(s, destination, vm.EventNewIndex)
	if first <= last {
		n := last - first + 1
		if n <= 0 {
			s.ArgError(3, "too many elements to move")
		}
		if to > math.MaxInt64-n+1 {
			s.ArgError(4, "destination wrap around")
		}
		moveElements(s, first, destination, to, n, to > first && to <= last && s.Equal(s.Get(1), s.Get(destination)))
	}
	return one(s, s.Get(destination))
}

func tablePack(s *vm.State) vm.Results {
	n := int(s.Top())
	t := push(s, s.Tables().New(n, 1))
	if list, ok := plainRange(s, t, 1, int64(n)); ok {
		for i := range list {
			list[i] = s.Get(vm.Slot(i + 1))
		}
		s.Tables().TouchList(s.Get(t), 0, n)
	}
	setField(s, t, "n", vm.SmallInt(n))
	return 1
}

// optLast gives an argument that stands for the length of the first when it is absent. May collect.
func optLast(s *vm.State, i vm.Slot) int64 {
	if s.Get(i) == vm.Nil {
		return length(s)
	}
	return s.CheckInt(i)
}

func tableUnpack(s *vm.State) vm.Results {
	first, last := s.OptInt(2, 1), optLast(s, 3)
	if first > last {
		return 0
	}
	n := int(min(uint64(last-first), vm.MaxStack)) + 1
	if !s.Reserve(n) {
		s.Errorf("too many results to unpack")
	}
	if list, ok := plainRange(s, 1, first, last); ok {
		s.Burn(n / 2)
		for _, v := range list {
			s.Push(v)
		}
		return vm.Results(n)
	}
	for i := range int64(n) {
		s.Burn(elementCost)
		reserve(s, 1, "too many results") // a collection may have taken the room back
		s.Push(element(s, first+i))
	}
	return vm.Results(n)
}

func tableConcat(s *vm.State) vm.Results {
	const separator = 2
	checkTable(s, 1, vm.EventIndex, vm.EventLen)
	s.SetTop(4)
	defaultTo(s, separator, "")
	first, last := s.OptInt(3, 1), optLast(s, 4)
	if s.Compat && last > 0 && element(s, last) == vm.Nil {
		last = min(last, length(s))
	}
	if size, ok := joinedSize(s, first, last, len(textAt(s, separator))); ok {
		reliefs := s.Collector().Reliefs()
		joined := s.Strings().Build(size, func(dst []byte) {
			if list, _ := plainRange(s, 1, first, last); s.Collector().Reliefs() == reliefs {
				join(s, dst, list, textAt(s, separator))
			}
		})
		if s.Collector().Reliefs() == reliefs { // or else a finalizer may have changed the list
			return one(s, joined)
		}
	}
	var b vm.Buffer
	b.Init(s)
	for i := first; i <= last; i++ {
		s.Burn(4 * elementCost)
		v := element(s, i)
		if !s.IsText(v) {
			s.Errorf("invalid value (%s) at index %d in table for 'concat'", s.Type(v), i)
		}
		if b.AddValue(v); i == last {
			break
		}
		b.AddValue(s.Get(separator))
	}
	b.Finish()
	return 1
}

// joinedSize gives the size of a concatenation, if it is one of strings in a plain list.
func joinedSize(s *vm.State, first, last int64, gap int) (int, bool) {
	list, ok := plainRange(s, 1, first, last)
	size := -gap
	for _, v := range list {
		if s.Burn(1); !s.IsString(v) {
			return 0, false
		}
		size = min(size+gap+len(s.Bytes(v)), vm.MaxString+1)
	}
	return size, ok
}

func join(s *vm.State, dst []byte, list []vm.Value, separator []byte) {
	for _, v := range list {
		n := copy(dst, s.Bytes(v))
		if len(separator) > 0 {
			n += copy(dst[n:], separator)
		}
		dst = dst[n:]
		s.Burn(1 + n/32)
	}
}
