package space

import (
	"slices"
	"sort"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Run is whole pages that hold one large object, or one of the collector's own vectors.
type Run struct {
	Range
	Occupied size // the object's size; 0 for a vector
}

// Large is the large-object space. Nothing in it moves.
type Large struct {
	Region
	Runs  []Run // in order of address
	rover int   // the search for a gap starts before this run

	Objects      int
	Occupied     size // by objects
	ObjectPages  size
	VectorsPages size
}

// Allocate takes zeroed pages for n bytes.
func (l *Large) Allocate(n size, isObject bool) (Range, bool) {
	pages := object.AlignUp(n, pageSize)
	i, ok := l.findGap(l.rover, pages)
	if !ok {
		i, ok = l.findGap(0, pages)
	}
	if !ok {
		l.account.Struck = stats.BoundLimit
		return Range{}, false
	}
	lo := l.gapBefore(i).Lo
	run := Run{Range: Range{Lo: lo, Hi: lo + pages}}
	if !l.CommitZeroed(run.Lo, run.Hi) {
		return Range{}, false
	}
	if isObject {
		run.Occupied = n
	}
	l.Runs = slices.Insert(l.Runs, i, run)
	l.rover = i
	l.count(run)
	return run.Range, true
}

// Replace is Allocate for a longer copy of obj, which is left with no tail. It needs room only for the
// difference: the new pages are not touched until as many old ones have gone back.
func (l *Large) Replace(obj object.Ref, n size) (Range, bool) {
	const step = 256 << 10
	old, header, account := l.From(addr(obj))[0], l.mem.Header(obj), l.account
	emptied := header.WithLength(0)
	kept := object.AlignUp(old.Lo+emptied.Size(), pageSize)
	peak := account.Peak
	account.Give(old.Hi - kept)
	run, ok := l.Allocate(n, true)
	account.Overdraft = true
	account.Take(old.Hi - kept)
	account.Overdraft = false
	if ok {
		for a := old.Lo; a < old.Hi; a += step {
			end := min(a+step, old.Hi)
			copy(l.mem.Bytes(run.Lo+a-old.Lo, run.Hi), l.mem.Bytes(a, min(end, old.Lo+old.Occupied)))
			l.Release(max(a, kept), end)
		}
		*header = emptied
		l.From(addr(obj))[0] = Run{Range{Lo: old.Lo, Hi: kept}, emptied.Size()}
		l.Occupied -= old.Occupied - emptied.Size()
		l.ObjectPages -= old.Hi - kept
	}
	account.Peak = max(peak, account.Used)
	return run, ok
}

func (l *Large) count(run Run) {
	if run.Occupied == 0 {
		l.VectorsPages += run.Size()
		return
	}
	l.Objects++
	l.Occupied += run.Occupied
	l.ObjectPages += run.Size()
}

func (l *Large) gapBefore(i int) Range {
	gap := l.Range
	if i > 0 {
		gap.Lo = l.Runs[i-1].Hi
	}
	if i < len(l.Runs) {
		gap.Hi = l.Runs[i].Lo
	}
	return gap
}

func (l *Large) findGap(from int, n size) (int, bool) {
	for i := from; i <= len(l.Runs); i++ {
		if l.gapBefore(i).Size() >= n {
			return i, true
		}
	}
	return 0, false
}

// From gives the runs that end above a.
func (l *Large) From(a addr) []Run {
	return l.Runs[sort.Search(len(l.Runs), func(i int) bool { return l.Runs[i].Hi > a }):]
}

// shortenVector frees the pages of the vector at start beyond its first n bytes.
func (l *Large) shortenVector(start addr, n size) {
	i := len(l.Runs) - len(l.From(start))
	run := &l.Runs[i]
	end := object.AlignUp(start+n, pageSize)
	l.Release(end, run.Hi)
	l.VectorsPages -= run.Hi - end
	if run.Hi = end; n == 0 {
		l.Runs = slices.Delete(l.Runs, i, i+1)
	}
	l.rover = 0
}

// Sweep frees the objects that are not Kept and the pages that the others have shrunk out of, and
// takes Kept off. The pages stay committed until Shrink.
func (l *Large) Sweep(cards Cards) {
	kept := l.Runs[:0]
	l.Objects, l.Occupied, l.ObjectPages, l.VectorsPages, l.rover = 0, 0, 0, 0, 0
	for _, run := range l.Runs {
		if run.Occupied != 0 {
			header := l.mem.Header(object.Ref(run.Lo))
			if *header&object.Kept == 0 {
				*header = 0
				clear(cards.Cards.Bytes(run.Lo>>CardShift, run.Hi>>CardShift))
				continue
			}
			*header &^= object.Kept
			run.Occupied = header.Size()
			run.Hi = object.AlignUp(run.Lo+run.Occupied, pageSize)
		}
		kept = append(kept, run)
		l.count(run)
	}
	l.Runs = kept
}

// Shrink gives back all free pages but the lowest spare bytes of them, which the next objects
// reuse without a page fault.
func (l *Large) Shrink(spare size) {
	for i := range l.Runs {
		gap := l.gapBefore(i)
		keep := min(gap.Size(), spare)
		spare -= keep
		l.Release(gap.Lo+keep, gap.Hi)
	}
	l.Truncate(l.gapBefore(len(l.Runs)).Lo + spare)
}

// Room describes the space.
func (l *Large) Room() stats.LargeRoom {
	return stats.LargeRoom{Objects: l.Objects, Size: stats.Bytes(l.ObjectPages), Occupied: stats.Bytes(l.Occupied)}
}
