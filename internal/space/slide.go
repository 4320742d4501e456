package space

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// moveStep bounds the bytes of a large object that are moved at a time, and so the pages in use twice.
const moveStep = 256 << 10

// Move says where a run of the large-object space goes.
type Move struct{ From, To addr }

// Plan packs the runs together in their order, around those that cannot move. It leaves n bytes free
// after the run at widened, if it can. It gives a move for each run.
func (l *Large) Plan(isPinned func(object.Ref) bool, widened addr, n size) []Move {
	moves, next := make([]Move, len(l.Runs)), l.Lo
	for i, run := range l.Runs {
		to := next
		if run.Fixed || isPinned(object.Ref(run.Lo)) {
			to = run.Lo
		}
		if to < next || to+run.Size() > l.Hi {
			return l.Plan(isPinned, 0, 0)
		}
		if moves[i], next = (Move{run.Lo, to}), to+run.Size(); run.Lo == widened {
			next += object.AlignUp(n, pageSize) + 2*pageSize
		}
	}
	return moves
}

// Slide carries a plan out, and gives back every free page.
func (l *Large) Slide(moves []Move) {
	l.account.Overdraft = true
	for l.ReleaseSome() {
	}
	for i, m := range moves {
		if m.To < m.From {
			l.move(&l.Runs[i], m.To)
		}
	}
	for i, m := range slices.Backward(moves) {
		if m.To > m.From {
			l.move(&l.Runs[i], m.To)
		}
	}
	for l.ReleaseSome() {
	}
	l.account.Overdraft, l.rover = false, 0
}

// move starts at the end that lies towards to, since the two places may overlap.
func (l *Large) move(run *Run, to addr) {
	from, n := run.Lo, run.Size()
	place := Range{Lo: to, Hi: to + n}
	for done := size(0); done < n; done += moveStep {
		piece := Range{Lo: done, Hi: min(done+moveStep, n)}
		if to > from {
			piece = Range{Lo: n - piece.Hi, Hi: n - piece.Lo}
		}
		if !l.SkipTo(to+piece.Lo) || !l.Commit(to+piece.Lo, to+piece.Hi) {
			panic("tenure: the operating system took back pages of a heap during compaction")
		}
		copy(l.mem.Bytes(to+piece.Lo, to+piece.Hi), l.mem.Bytes(from+piece.Lo, from+piece.Hi))
		l.Release(max(from+piece.Lo, place.Hi), from+piece.Hi)
		l.Release(from+piece.Lo, min(from+piece.Hi, place.Lo))
	}
	run.Range = place
}
