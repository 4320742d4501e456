package trace

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"
)

// TimeSample says that a thread has spent processor time in a stack of calls.
type TimeSample struct {
	Time   time.Duration
	Thread int
	// Functions are innermost first. One without a file is not the guest's: a library function, a
	// function of the host's, or a collection.
	Functions []FunctionID
	Truncated bool // outer calls are left out
}

func (s *TimeSample) code(c *codec) {
	number(c, &s.Time)
	number(c, &s.Thread)
	c.functions(&s.Functions)
	c.flags(&s.Truncated)
}

// TimedStack is a stack of calls, with the processor time that its innermost frame has taken.
type TimedStack struct {
	Heap    string     // the name of the heap, or ""
	Frames  []Function // innermost first, and without ids
	Time    time.Duration
	Samples int64
}

// Past maxTimedStacks a new stack keeps only two frames, which has room for a library function and its
// line; and past twice that, none.
const maxTimedStacks = 1 << 15

// Times adds up processor time by stack. As a Sink it takes that of a trace. The zero value is ready.
type Times struct {
	definitions Definitions
	stacks      []TimedStack
	places      map[timedKey]int
	frames      map[Function]uint32
}

type timedKey struct{ heap, frames string }

// Write counts a record.
func (t *Times) Write(r Record) error {
	if err := t.definitions.Write(r); err != nil {
		return err
	}
	if s, ok := r.(*TimeSample); ok {
		t.Add(TimedStack{Frames: t.definitions.functionsOf(s.Functions), Time: s.Time, Samples: 1})
	}
	return nil
}

// Add counts a stack's time. Its frames are only lent.
func (t *Times) Add(s TimedStack) {
	key, isNumbered := t.keyOf(s)
	place, known := t.places[key]
	switch n := len(t.stacks); {
	case known && isNumbered:
		t.stacks[place].Time += s.Time
		t.stacks[place].Samples += s.Samples
	case n >= maxTimedStacks && (len(s.Frames) > 2 || s.Heap != ""):
		t.Add(TimedStack{Frames: s.Frames[:min(len(s.Frames), 2)], Time: s.Time, Samples: s.Samples})
	case !isNumbered || n >= 2*maxTimedStacks && len(s.Frames) > 0:
		t.Add(TimedStack{Time: s.Time, Samples: s.Samples})
	default:
		s.Frames = slices.Clone(s.Frames)
		for i := range s.Frames {
			s.Frames[i].ID = 0
		}
		t.places[key], t.stacks = n, append(t.stacks, s)
	}
}

// keyOf reports false if there are too many different frames.
func (t *Times) keyOf(s TimedStack) (key timedKey, isNumbered bool) {
	if t.places == nil {
		t.places, t.frames = map[timedKey]int{}, map[Function]uint32{}
	}
	numbers := make([]byte, 0, 256)
	for _, f := range s.Frames {
		f.ID = 0
		n, known := t.frames[f]
		if !known {
			if len(t.frames) == 4*maxTimedStacks {
				return timedKey{}, false
			}
			n = uint32(len(t.frames))
			t.frames[f] = n
		}
		numbers = binary.LittleEndian.AppendUint32(numbers, n)
	}
	return timedKey{s.Heap, string(numbers)}, true
}

// Stacks gives the totals so far, with the most time first. They share their frames with t.
func (t *Times) Stacks() []TimedStack {
	return slices.SortedStableFunc(slices.Values(t.stacks), func(a, b TimedStack) int { return cmp.Compare(b.Time, a.Time) })
}
