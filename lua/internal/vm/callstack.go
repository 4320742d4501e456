package vm

import "github.com/tenure/tenure/profile"

// maxWalk bounds the frames of a coroutine, native ones included, that one look at the stack passes.
const maxWalk = 288

// stackCursor is at one frame of a coroutine, with addresses that are good until the next collection.
type stackCursor struct {
	frames, frame addr // the first record, and this one
	base, pc      addr
}

func (s *State) topFrame(co Value) stackCursor {
	stack, frames := s.stacksOf(co)
	if co == s.Current() {
		return stackCursor{frames, frames + s.frame - s.frames, stack + s.base - s.stack, s.pc}
	}
	callTop := s.t.Context(co.Ref()).CallTop()
	return stackCursor{frames, frames + slots(callTop) - frameSize, stack + slots(s.local(co, localBase)), addr(s.local(co, localPC))}
}

func (c stackCursor) isCall() bool { return c.frame > c.frames }

func (m memory) below(c stackCursor) stackCursor {
	record := m.record(c.frame)
	return stackCursor{c.frames, c.frame - frameSize, c.base - addr(record.delta), record.returnPC - word}
}

// holds reports whether pc is within a code block. It is not while a frame is being entered or left.
func (m memory) holds(code Value, pc addr) bool {
	return pc-addr(code)-codeStream < slots(m.length(code))
}

// Calls gives the frames of Lua functions, through the coroutines that resumed this one. What a
// native function allocates thus belongs to the line that called it.
//
// Exact profiling runs it for every object, so it stamps each frame with the number of calls below
// it, and stops at the first that has a stamp. A call writes a whole record, and so has none.
func (p *profiled) Calls(calls []profile.Call) (fresh, kept int) {
	s, co := (*State)(p), (*State)(p).Current()
	if co == Nil {
		return 0, 0
	}
	stack, frames := s.stacksOf(co)
	top, base := frames+s.frame-s.frames, stack+s.base-s.stack
	fresh, last := s.callsFrom(frames, top, base, s.pc, calls, s.stampsHold)
	if last > frames && s.stampsHold && s.record(last).marks >= firstStamp {
		kept = int(s.record(last).marks/firstStamp - 1)
	} else {
		fresh = s.callsOfResumers(co, calls, fresh)
	}
	s.stampsHold = fresh+kept < min(len(calls), lastStamp) && top-frames < maxWalk*frameSize
	if s.stampsHold {
		s.stamp(top, max(last, frames+frameSize), base, fresh+kept)
	} else if kept > 0 {
		return p.Calls(calls)
	}
	return fresh, kept
}

func (s *State) callsOfResumers(co Value, calls []profile.Call, n int) int {
	for n < len(calls) {
		if co = s.t.Context(co.Ref()).Local(localResumer); co == Nil {
			break
		}
		c := s.topFrame(co)
		more, _ := s.callsFrom(c.frames, c.frame, c.base, c.pc, calls[n:], false)
		n += more
	}
	return n
}

// callsFrom is Calls for one coroutine, from frame down. It gives the record that it stopped at.
func (m memory) callsFrom(frames, frame, base, pc addr, calls []profile.Call, toStamp bool) (n int, last addr) {
	for floor := max(frames+maxWalk*frameSize, frame) - maxWalk*frameSize; frame > floor && n < len(calls); frame -= frameSize {
		if function := m.load(base - word); m.tagOf(function) == tagClosure {
			code := m.get(function, closureCode)
			if calls[n] = (profile.Call{Code: code.Ref()}); m.holds(code, pc) {
				calls[n].Line = int(m.lineAt(code, pc))
			}
			n++
		}
		record := m.record(frame)
		if toStamp && record.marks >= firstStamp {
			break
		}
		base, pc = base-addr(record.delta), record.returnPC-word
	}
	return n, frame
}

// stamp goes from frame down to last. There are n calls from frame down.
func (m memory) stamp(frame, last, base addr, n int) {
	for ; frame >= last; frame -= frameSize {
		record := m.record(frame)
		n -= b2i(m.tagOf(m.load(base-word)) == tagClosure)
		record.marks, base = record.marks&isTail|frameMarks(n+1)*firstStamp, base-addr(record.delta)
	}
}
