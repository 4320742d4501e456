package stdlib

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/tenure/tenure/lua/internal/vm"
)

func tableSort(s *vm.State) vm.Results {
	n := checkLength(s)
	if n < 2 {
		return 0
	}
	if n >= math.MaxInt32 {
		s.ArgError(1, "array too big")
	}
	if s.Get(orderSlot) != vm.Nil {
		s.Check(orderSlot, vm.TypeFunction)
	} else if sortInPlace(s, n) {
		return 0
	}
	s.SetTop(orderSlot)
	s.SetTop(heldSlot)
	if s.Compat {
		sort.Sort(goSorter{sorter{s}, int(n)})
	} else {
		sorter{s}.quicksort(1, n, 2*bits.Len64(uint64(n)))
	}
	return 0
}

// goSorter lets Go sort, which leaves equal elements where gopher-lua does, and takes any order function.
type goSorter struct {
	sorter
	n int
}

func (o goSorter) Len() int           { return o.n }
func (o goSorter) Less(i, j int) bool { return o.less(o.pair(int64(i+1), int64(j+1))) }
func (o goSorter) Swap(i, j int)      { o.s.Burn(2 * elementCost); o.swap(int64(i+1), int64(j+1)) }

// sortInPlace sorts a plain list of small integers, of floats or of strings, and reports whether
// the first argument is one. No Lua code runs, and so nothing moves.
func sortInPlace(s *vm.State, n int64) bool {
	list, ok := plainRange(s, 1, 1, n)
	all := func(is func(vm.Value) bool) bool {
		s.Burn(len(list) / 4)
		return !slices.ContainsFunc(list, func(v vm.Value) bool { return !is(v) })
	}
	switch {
	case !ok:
		return false
	case all(vm.Value.IsInt):
		slices.SortFunc(list, func(a, b vm.Value) int {
			s.Burn(1)
			return cmp.Compare(a.Int(), b.Int())
		})
	case all(vm.Value.IsFloat):
		slices.SortFunc(list, func(a, b vm.Value) int {
			s.Burn(1)
			return cmp.Compare(a.Float(), b.Float())
		})
	case all(s.IsString):
		s.Tables().TouchList(s.Get(1), 0, len(list)) // first, since Burn may end the sort halfway
		slices.SortFunc(list, func(a, b vm.Value) int {
			x, y := s.Bytes(a), s.Bytes(b)
			s.Burn(2 + min(len(x), len(y))/32)
			return bytes.Compare(x, y)
		})
	default:
		return false
	}
	return true
}

// The slots of a sort, after the table.
const (
	orderSlot vm.Slot = 2 + iota
	pivotSlot
	heldSlot // an element, while a metamethod may give another
)

// sorter sorts the first argument, whatever its metamethods and the order function do to it. It only
// ever swaps, so an error loses no element. All its methods may collect.
type sorter struct{ s *vm.State }

func (o sorter) less(a, b vm.Value) bool {
	s := o.s
	s.Spend(2 * elementCost)
	if order := s.Get(orderSlot); order != vm.Nil {
		return s.Holds(order, a, b)
	}
	s.Burn(0)
	return s.Less(a, b)
}

// pair gives two elements.
func (o sorter) pair(i, j int64) (a, b vm.Value) {
	o.s.Set(heldSlot, element(o.s, i))
	b = element(o.s, j)
	return o.s.Get(heldSlot), b
}

func (o sorter) swap(i, j int64) {
	_, b := o.pair(i, j)
	setElement(o.s, 1, i, b)
	setElement(o.s, 1, j, o.s.Get(heldSlot))
}

// order swaps two elements if the second is the lesser, and reports whether it did.
func (o sorter) order(i, j int64) bool {
	isReversed := o.less(o.pair(j, i))
	if isReversed {
		o.swap(i, j)
	}
	return isReversed
}

// quicksort partitions around a median of three. Once that has gone deep, a heap sort bounds the time.
func (o sorter) quicksort(lo, hi int64, depth int) {
	for ; lo < hi; depth-- {
		if depth == 0 {
			o.heapsort(lo, hi)
			return
		}
		middle := (lo + hi) / 2
		if o.order(lo, hi); middle > lo && !o.order(lo, middle) {
			o.order(middle, hi)
		}
		if hi-lo < 3 {
			return
		}
		split := o.partition(lo, middle, hi)
		o.quicksort(lo, split-1, depth-1)
		lo = split + 1
	}
}

// partition gives the final place of the middle element. The ends are already on their sides of it,
// so a scan that would pass one shows that the order is not valid.
func (o sorter) partition(lo, middle, hi int64) int64 {
	s := o.s
	s.Set(pivotSlot, element(s, middle))
	o.swap(middle, hi-1)
	for up, down := lo+1, hi-2; ; up, down = up+1, down-1 {
		for ; o.precedesPivot(up); up++ {
			o.checkOrder(up < hi-1)
		}
		for ; o.followsPivot(down); down-- {
			o.checkOrder(down >= up)
		}
		if down < up {
			o.swap(up, hi-1)
			return up
		}
		o.swap(up, down)
	}
}

func (o sorter) precedesPivot(i int64) bool {
	v := element(o.s, i)
	return o.less(v, o.s.Get(pivotSlot))
}

func (o sorter) followsPivot(i int64) bool {
	v := element(o.s, i)
	return o.less(o.s.Get(pivotSlot), v)
}

func (o sorter) checkOrder(isValid bool) {
	if !isValid {
		o.s.Errorf("invalid order function for sorting")
	}
}

func (o sorter) heapsort(lo, hi int64) {
	n := hi - lo + 1
	for root := n/2 - 1; root >= 0; root-- {
		o.siftDown(lo, root, n)
	}
	for n--; n > 0; n-- {
		o.swap(lo, lo+n)
		o.siftDown(lo, 0, n)
	}
}

// siftDown restores the heap of n elements that starts at lo.
func (o sorter) siftDown(lo, root, n int64) {
	for child := 2*root + 1; child < n; root, child = child, 2*child+1 {
		if child+1 < n && o.less(o.pair(lo+child, lo+child+1)) {
			child++
		}
		if !o.order(lo+child, lo+root) {
			return
		}
	}
}
