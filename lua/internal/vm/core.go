package vm

// coreExit says why a core has stopped.
type coreExit uint8

const (
	toStep    coreExit = iota // at an instruction that it cannot finish, or out of fuel
	toNative                  // having pushed the frame of a native function
	toProceed                 // having popped a frame that goes on with pendingThen
)

// runCores runs the top frame, a Lua function's, until the main loop has something to decide.
func (s *State) runCores() {
	if s.guarded {
		s.step()
		return
	}
	for results := Pending; ; {
		switch runCore(s, int(results)) {
		case toProceed:
			if s.returned = s.pendingThen == thenGo; !s.returned {
				s.proceed(s.pendingThen)
			}
			return
		case toNative:
			if results = s.payForNative(*s.at(s.base - word)).Call(s); results == Pending {
				return
			}
			if s.record(s.frame).flags != 0 || !s.isUndisturbed() {
				s.leave(int(results))
				return
			}
		default:
			if s.fuel < 0 {
				return
			}
			s.step()
			if results = Pending; s.next != nil || s.returned || !s.isUndisturbed() {
				return
			}
		}
	}
}

func (s *State) isUndisturbed() bool { return s.hookMask == 0 && !s.guarded && !s.mustPause() }
