package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

// Like C Lua's, print and warn flush each line and ignore errors.

func basePrint(s *vm.State) vm.Results {
	out := standardFile(s, stdout)
	for i := vm.Slot(1); i <= s.Top(); i++ {
		if v := s.Get(i); !s.IsText(v) || s.Metamethod(v, vm.EventToString) != vm.Nil {
			s.Set(i, s.ToString(v))
		}
		if i > 1 {
			_ = out.writeText(s, "\t")
		}
		_ = out.writeSlot(s, i)
	}
	endLine(s, out)
	return 0
}

func endLine(s *vm.State, f *file) {
	_ = f.writeText(s, "\n")
	_ = f.flush(s)
}

const warningPrefix = "Lua warning: "

func baseWarn(s *vm.State) vm.Results {
	for i := vm.Slot(1); i <= max(s.Top(), 1); i++ {
		s.CheckString(i)
	}
	e := EnvOf(s)
	if text := s.Text(s.Get(1)); s.Top() == 1 && text != "" && text[0] == '@' {
		e.Warnings = text == "@on" || e.Warnings && text != "@off"
	} else if e.Warnings {
		out := standardFile(s, stderr)
		_ = out.writeText(s, warningPrefix)
		for i := vm.Slot(1); i <= s.Top(); i++ {
			_ = out.writeSlot(s, i)
		}
		endLine(s, out)
	}
	return 0
}

// warnOf writes a piece of one of the machine's own warnings, which is not lent from the heap.
// May collect.
func warnOf(s *vm.State, piece []byte, more bool) {
	e := EnvOf(s)
	if !e.Warnings {
		return
	}
	out := standardFile(s, stderr)
	if !e.midWarning {
		_ = out.writeText(s, warningPrefix)
	}
	_ = out.write(s, func() []byte { return piece })
	if e.midWarning = more; !more {
		endLine(s, out)
	}
}
