package space

import (
	"slices"
	"sort"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Run is whole pages that hold one large object, or a segment of one of the collector's tables.
type Run struct {
	Range
	Occupied size // the object's size; 0 for a segment
	Fixed    bool // it is code, which never moves
}

// Large is the large-object space. Each run takes the lowest gap that fits, which keeps those that last
// together, and moves only as a last resort.
type Large struct {
	Region
	Runs []Run // in order of address
	// No gap before the run at rover has sought bytes.
	rover     int
	sought    size
	releasing int // the search for idle pages goes on in the gap before the run below it
	// Unswept is where colours say what lives. A new object in it must be painted.
	Unswept Range

	Objects      int
	Occupied     size // by objects
	ObjectPages  size
	VectorsPages size
}

// Allocate takes zeroed pages for n bytes.
func (l *Large) Allocate(n size, isObject bool) (Range, bool) {
	pages := object.AlignUp(n, pageSize)
	if pages < l.sought {
		l.rover = 0
	}
	i, ok := l.findGap(l.rover, pages)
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
	l.rover, l.sought = i, pages
	l.count(run)
	return run.Range, true
}

// Replace is Allocate for a longer copy of obj, which is left with no tail. It needs room only for the
// difference: the new pages are not touched until as many old ones have gone back.
func (l *Large) Replace(obj object.Ref, n size) (Range, bool) {
	l.fit(obj) // marking shrinks a stack, and its run follows only in the sweep
	old, kept, account := l.From(addr(obj))[0], stubEnd(obj, *l.mem.Header(obj)), l.account
	peak := account.Peak
	account.Give(old.Hi - kept)
	run, ok := l.Allocate(n, true)
	account.Overdraft = true
	account.Take(old.Hi - kept)
	account.Overdraft = false
	if !ok && account.Struck == stats.BoundLimit {
		run, ok = l.shiftUp(old, kept, n)
	} else if ok {
		for a := old.Lo; a < old.Hi; a += moveStep {
			end := min(a+moveStep, old.Hi)
			copy(l.mem.Bytes(run.Lo+a-old.Lo, run.Hi), l.mem.Bytes(a, min(end, old.Lo+old.Occupied)))
			l.Release(max(a, kept), end)
		}
	}
	if ok {
		l.leaveStub(obj)
	}
	account.Peak = max(peak, account.Used)
	return run, ok
}

// fit ends the run of obj with the last page that its header asks for, and gives the pages left over,
// which stay committed.
func (l *Large) fit(obj object.Ref) Range {
	run, n := &l.From(addr(obj))[0], l.mem.Header(obj).Size()
	left := Range{Lo: object.AlignUp(run.Lo+n, pageSize), Hi: run.Hi}
	l.Occupied -= run.Occupied - n
	l.ObjectPages -= left.Size()
	run.Hi, run.Occupied, l.rover = left.Lo, n, 0
	return left
}

// leaveStub takes the tail of obj, whose pages have gone elsewhere.
func (l *Large) leaveStub(obj object.Ref) {
	header := l.mem.Header(obj)
	*header = header.WithLength(0)
	l.fit(obj)
}

// shiftUp is Replace where no other gap fits: the copy starts at from, within the old run, and reaches
// into the gap after it.
func (l *Large) shiftUp(old Run, from addr, n size) (Range, bool) {
	i := len(l.Runs) - len(l.From(old.Hi))
	run := Run{Range: Range{Lo: from, Hi: from + object.AlignUp(n, pageSize)}, Occupied: n}
	if run.Hi > l.gapBefore(i).Hi || !l.CommitZeroed(old.Hi, run.Hi) {
		return Range{}, false
	}
	copy(l.mem.Bytes(run.Lo, run.Hi), l.mem.Bytes(old.Lo, old.Lo+old.Occupied))
	l.Runs = slices.Insert(l.Runs, i, run)
	l.count(run)
	return run.Range, true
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

// shortenSegment frees the pages of the segment at start beyond its first n bytes.
func (l *Large) shortenSegment(start addr, n size) {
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

// Condemn starts a collection of the space, whose objects are all white.
func (l *Large) Condemn() { l.Unswept = l.Range }

// Reprieve takes Condemn back.
func (l *Large) Reprieve(colors *Colors) {
	for _, run := range l.Runs {
		colors.takeLarge(run.Lo)
	}
	l.Unswept = Range{}
}

// SweepOn passes so many more runs at most, and gives their bytes. It frees the white objects and the
// pages that the others have shrunk out of, which stay committed, and makes the others white.
func (l *Large) SweepOn(most int, cards Cards, colors *Colors) (passed size) {
	first := sort.Search(len(l.Runs), func(i int) bool { return l.Runs[i].Lo >= l.Unswept.Lo })
	end, kept := min(first+most, len(l.Runs)), first
	if l.Unswept = (Range{}); end < len(l.Runs) {
		l.Unswept = Range{Lo: l.Runs[end].Lo, Hi: l.Hi}
	}
	for _, run := range l.Runs[first:end] {
		if passed += run.Size(); run.Occupied != 0 {
			l.Objects, l.Occupied, l.ObjectPages = l.Objects-1, l.Occupied-run.Occupied, l.ObjectPages-run.Size()
			header := l.mem.Header(object.Ref(run.Lo))
			if !colors.takeLarge(run.Lo) {
				*header = 0
				clear(cards.Cards.Bytes(run.Lo>>CardShift, run.Hi>>CardShift))
				continue
			}
			run.Occupied = header.Size()
			run.Hi = object.AlignUp(run.Lo+run.Occupied, pageSize)
			l.count(run)
		}
		l.Runs[kept] = run
		kept++
	}
	l.Runs, l.rover = slices.Delete(l.Runs, kept, end), 0
	return passed
}

// Room describes the space.
func (l *Large) Room() stats.LargeRoom {
	return stats.LargeRoom{Objects: l.Objects, Size: stats.Bytes(l.ObjectPages), Occupied: stats.Bytes(l.Occupied)}
}
