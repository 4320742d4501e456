package lua

import (
	"math/rand/v2"
	"testing"
)

// eachKindOfTable gives a test a table, and a way to set its items: from Go or from a script.
func eachKindOfTable(t *testing.T, test func(tb *LTable, set func(key int, v LValue), length func() int)) {
	L := newState(t)
	for _, tb := range []*LTable{{}, run(t, L, "return {}").(*LTable)} {
		test(tb, tb.RawSetInt, tb.Len)
	}
	set, length := run(t, L, "return function(t, k, v) if k == #t + 1 and v then table.insert(t, v) else t[k] = v end end"), run(t, L, "return function(t) return #t end")
	for _, source := range []string{"return {}", "return {name = 1}", "return {[true] = 1}"} {
		tb := run(t, L, source).(*LTable)
		test(tb, func(key int, v LValue) { L.callOne(set, tb, LNumber(key), v) }, func() int { return int(L.callOne(length, tb).(LNumber)) })
	}
}

func TestTheLengthIsTheLastItem(t *testing.T) {
	for _, span := range []int{6, 40, 200, 3000, 1 << 22} {
		eachKindOfTable(t, func(tb *LTable, set func(int, LValue), length func() int) {
			random, items, last := rand.New(rand.NewPCG(1, uint64(span))), map[int]bool{}, 0
			for range 400 {
				key, isSet := [...]int{1 + random.IntN(span), last + 1, max(last-random.IntN(3), 1)}[random.IntN(3)], random.IntN(5) < 3
				if items[key] = isSet; isSet {
					set(key, LTrue)
				} else {
					set(key, LNil)
				}
				last = 0
				for key, isSet := range items {
					if isSet {
						last = max(last, key)
					}
				}
				if random.IntN(3) == 0 && length() != last {
					t.Fatalf("with keys up to %d, the length is %d and the last item %d", span, length(), last)
				}
			}
		})
	}
}

func TestASequenceIsTraversedInOrderHoweverItWasFilled(t *testing.T) {
	for _, n := range []int{40, 1100, 2500} {
		shuffled := rand.New(rand.NewPCG(1, 2)).Perm(n)
		for _, keyAt := range []func(int) int{func(i int) int { return n - i }, func(i int) int { return shuffled[i] + 1 }} {
			eachKindOfTable(t, func(tb *LTable, set func(int, LValue), _ func() int) {
				for i := range n {
					set(keyAt(i), LTrue)
				}
				key := LNil
				for i := range n {
					if key, _ = tb.Next(key); key != LNumber(i+1) {
						t.Fatalf("of %d items, %v comes in the place of %d", n, key, i+1)
					}
				}
			})
		}
	}
}

func TestALoopMayAddKeysToItsTable(t *testing.T) {
	run(t, newState(t), `
		for _, n in ipairs{1, 3, 6, 50, 3000} do
			for _, change in ipairs{
				function(t, k, v) t[k], t[k:lower()] = nil, v end,
				function(t, k, v) t[v] = k end,
				function(t, k) t[k] = nil table.insert(t, k) end,
			} do
				local t, seen, count = n == 3 and {K1 = 1, K2 = 2, K3 = 3} or {}, {}, 0
				for i = 1, n do t["K" .. i] = i end
				for k, v in pairs(t) do
					if type(k) == "string" and k:find("K") then
						assert(not seen[k], k)
						seen[k], count = true, count + 1
						change(t, k, v)
					end
				end
				assert(count == n, count)
			end
		end`)
}
