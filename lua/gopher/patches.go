package lua

import (
	"slices"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Go can assign to the GFunction of a library function. The cores run many of those themselves, so no veil can
// hide them, and their fields are compared before each outermost call, and after any of them has crossed.

// mostPatchable is more than the libraries have. Scripts can make others, such as iterators, without end.
const mostPatchable = 256

type patches struct {
	patchable    []patchable
	patched      []*LFunction // so that they last
	mayBePatched bool
}

type patchable struct {
	fn    *LFunction
	known unsafe.Pointer
}

// closureOf gives what tells two Go functions apart.
func closureOf(f *LGFunction) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(f)) }

var patchedNative *vm.Native

func init() {
	patchedNative = vm.Builtin(vm.Native{Resume: resumeGo, Call: func(s *vm.State) vm.Results {
		m := machineOf(s)
		return m.callGo(m.proxyOf(s.Proxies().RunningFunction()).(*LFunction))
	}})
}

// May collect.
func (m *machine) applyPatches() {
	m.mayBePatched = false
	for i := len(m.patchable) - 1; i >= 0; i-- {
		if fn := m.patchable[i].fn; closureOf(&fn.GFunction) != m.patchable[i].known {
			fn.original, fn.builtin = m.export(m.vm.Proxies().CopyFunction(m.object(fn.link))).(*LFunction), 0
			m.vm.Proxies().Redefine(m.object(fn.link), patchedNative)
			m.patchable, m.patched = slices.Delete(m.patchable, i, i+1), append(m.patched, fn)
		}
	}
}

// callWithStack is the GFunction that a library function starts with.
func (fn *LFunction) callWithStack(L *LState) int {
	nargs := L.GetTop()
	if fn.original != nil {
		fn = fn.original
	}
	L.Insert(fn, 1)
	L.Call(nargs, MultRet)
	return L.GetTop()
}
