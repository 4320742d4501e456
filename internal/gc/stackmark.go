package gc

import (
	"reflect"
	"runtime"
)

// A goroutine has no identity and no storage of its own, but it can read its stack. So a number is
// left there as frames: one of callMarked, and then one of markZero or markOne for each bit, lowest first.
// None of these functions may be inlined, or have a call on the way down inlined in it.

// callMarked calls f with number, which is not zero, marked on the stack.
//
//go:noinline
func callMarked(number uint64, f func()) { markBits(number, f) }

//go:noinline
func markBits(rest uint64, f func()) {
	switch {
	case rest == 0:
		f()
	case rest&1 == 0:
		markZero(rest>>1, f)
	default:
		markOne(rest>>1, f)
	}
}

//go:noinline
func markZero(rest uint64, f func()) { markBits(rest, f) }

//go:noinline
func markOne(rest uint64, f func()) { markBits(rest, f) }

// stackIsMarked reports whether the caller is within a callMarked for number, at any depth.
func stackIsMarked(number uint64) bool {
	entryOf := func(f func(uint64, func())) uintptr { return reflect.ValueOf(f).Pointer() }
	start, zero, one := entryOf(callMarked), entryOf(markZero), entryOf(markOne)
	var read uint64
	for _, pc := range callers() {
		f := runtime.FuncForPC(pc - 1) // within the call that pc follows
		if f == nil {
			continue
		}
		switch f.Entry() {
		case zero:
			read <<= 1
		case one:
			read = read<<1 | 1
		case start:
			if read == number {
				return true
			}
			read = 0
		}
	}
	return false
}

// callers gives the whole stack, innermost frame first.
func callers() []uintptr {
	for room := 64; ; room *= 4 {
		pcs := make([]uintptr, room)
		if n := runtime.Callers(0, pcs); n < room {
			return pcs[:n]
		}
	}
}
