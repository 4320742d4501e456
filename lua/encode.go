package lua

import "github.com/tenure/tenure/lua/internal/vm"

type classEntry struct{}

func (s *State) encode(x any) vm.Value {
	v, ok := x.(Value)
	if !ok {
		s.vm.Abort(ErrWrongType)
	}
	return s.open(v)
}
