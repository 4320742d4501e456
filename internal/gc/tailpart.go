package gc

import "math/bits"

// tailPart is the chunks of a tail from i<<k up to (i+1)<<k, as the number (2i+1)<<k. It does not depend
// on the tail's length, which can shrink while a task waits.
type tailPart uint64

// wholeTail gives a part that covers a tail of n bytes.
func wholeTail(n size) tailPart {
	return min(tailPart(1)<<bits.Len64(uint64(less(n, 1)/markChunk)), tailPart(maxPart/2))
}

func (p tailPart) chunks() tailPart { return p & -p }

func (p tailPart) halves() (lower, upper tailPart) { return p - p.chunks()/2, p + p.chunks()/2 }

// of gives the slots of p. The last chunk that has a number takes all that is left.
func (p tailPart) of(tail span) span {
	slots := span{Lo: tail.Lo + size(p-p.chunks())/2*markChunk, Hi: tail.Hi}
	if p+p.chunks() < maxPart {
		slots.Hi = slots.Lo + size(p.chunks())*markChunk
	}
	return slots.Within(tail)
}
