package stdlib

import (
	"bytes"
	"math"

	"github.com/tenure/tenure/lua/internal/vm"
)

// hooksKey is the registry's key for the table, with weak keys, from coroutines to their hooks.
const hooksKey = "_HOOKKEY"

var hookLetters = [...]struct {
	letter byte
	event  vm.HookMask
}{{'c', vm.HookCall}, {'r', vm.HookReturn}, {'l', vm.HookLine}}

func hookOf(s *vm.State, co vm.Value) vm.Value {
	if hooks := s.Tables().RawGetField(s.Registry(), hooksKey); s.IsTable(hooks) {
		return s.Tables().RawGet(hooks, co)
	}
	return vm.Nil
}

func pushHook(s *vm.State) bool {
	hook := hookOf(s, s.Current())
	if !s.IsFunction(hook) {
		return false
	}
	s.Push(hook)
	return true
}

func debugSethook(s *vm.State) vm.Results {
	var (
		mask  vm.HookMask
		count int64
	)
	hook := optThread(s)
	if s.SetTop(max(s.Top(), hook)); s.Get(hook) != vm.Nil {
		letters := checkText(s, hook+1)
		s.BurnBytes(len(letters))
		s.Check(hook, vm.TypeFunction)
		for _, h := range hookLetters {
			if bytes.IndexByte(letters, h.letter) >= 0 {
				mask |= h.event
			}
		}
		if count = min(max(s.OptInt(hook+2, 0), 0), math.MaxInt32); count > 0 {
			mask |= vm.HookCount
		}
	}
	hooks := pushWeakRegistryTable(s, hooksKey)
	s.Tables().RawSet(s.Get(hooks), threadBefore(s, hook), s.Get(hook))
	s.Hooks().SetHook(threadBefore(s, hook), mask, int(count))
	return 0
}

func debugGethook(s *vm.State) vm.Results {
	co := threadBefore(s, optThread(s))
	mask, count := s.Hooks().HookOf(co)
	if mask == 0 {
		return one(s, vm.Nil)
	}
	var letters []byte
	for _, h := range hookLetters {
		if mask&h.event != 0 {
			letters = append(letters, h.letter)
		}
	}
	s.Push(hookOf(s, co))
	s.Push(s.Strings().FromBytes(letters))
	s.Push(vm.SmallInt(count))
	return 3
}
