package profile

import (
	"math/bits"
	"math/rand/v2"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// guest is a thread's runtime, and the calls that it last gave.
type guest struct {
	Runtime
	stack *callStack // nil until the first sample
}

func guestOf(t *gc.Thread) *guest {
	g, _ := t.Runtime.(*guest)
	return g
}

// callStack has room for one call more than maxDepth, to tell when there are more.
type callStack struct {
	depth  int
	calls  [maxDepth + 1]Call        // outermost first
	prints [maxDepth + 2]fingerprint // of the first n calls
	fresh  [maxDepth + 1]Call
}

// fingerprint stands for a list of pairs of words. It is the NH hash of UMAC: under keys that the guest
// cannot know, two lists that differ have the same one with a chance of 2^-64.
type fingerprint struct{ high, low uint64 }

// fingerprintKeys has a pair for each call, and one for the type and the depth.
var fingerprintKeys = func() (keys [maxDepth + 2][2]uint64) {
	for i := range keys {
		keys[i] = [2]uint64{rand.Uint64(), rand.Uint64()}
	}
	return keys
}()

func (f fingerprint) with(key *[2]uint64, a, b uint64) fingerprint {
	high, low := bits.Mul64(a+key[0], b+key[1])
	low, carry := bits.Add64(f.low, low, 0)
	return fingerprint{f.high + high + carry, low}
}

// look brings the stack up to date.
func (g *guest) look() *callStack {
	if g.stack == nil {
		g.stack = new(callStack)
	}
	s := g.stack
	fresh, depth := g.Calls(s.fresh[:])
	for i := fresh - 1; i >= 0; i-- {
		call := s.fresh[i]
		s.calls[depth], s.prints[depth+1] = call, s.prints[depth].with(&fingerprintKeys[depth], uint64(call.Code), uint64(call.Line))
		depth++
	}
	s.depth = depth
	return s
}

func (s *callStack) fingerprintWith(typ object.TypeID) fingerprint {
	return s.prints[s.depth].with(&fingerprintKeys[maxDepth+1], uint64(typ), uint64(s.depth))
}
