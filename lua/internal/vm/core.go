package vm

func (s *State) core() {}
