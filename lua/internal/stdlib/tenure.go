package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

var tenureFunctions = []function{plain("snapshot", requestSnapshot)}

// openTenure adds the global table "tenure", if the debug library is granted. May collect.
func openTenure(s *vm.State) {
	if isGranted(s, GrantDebug) {
		t := pushLibrary(s, tenureFunctions, 0)
		s.Tables().RawSetField(s.Globals(), "tenure", s.Get(t))
	}
}

// requestSnapshot returns nothing, so that a script cannot tell whether it is being traced.
func requestSnapshot(s *vm.State) vm.Results {
	label := ""
	if s.Get(1) != vm.Nil {
		label = s.Excerpt(s.CheckString(1))
	}
	s.RequestSnapshot(label)
	return 0
}
