package space

import "github.com/tenure/tenure/internal/object"

// Idle pages go back a step at a time, since the kernel takes time for each.
const (
	ReleaseStep = 1 << 20
	// blocksPerStep bounds the gaps that a step looks at for one that still has pages.
	blocksPerStep = 256
)

// ShrinkSome takes a step towards having no pages more than spare bytes above Top, and reports
// whether there were any.
func (s *Swept) ShrinkSome(spare size) bool {
	end := object.AlignUp(s.Top+object.MinSize+spare, pageSize)
	if s.Top == s.Lo && spare == 0 {
		end = s.Lo
	}
	return s.truncateSome(end)
}

func (r *Region) truncateSome(end addr) bool {
	if r.High <= end {
		return false
	}
	if r.account.keepsTables {
		return r.releaseSome(Range{Lo: end, Hi: r.High})
	}
	r.Truncate(max(end, less(r.High, ReleaseStep)))
	return true
}

// releaseSome takes a step through the whole pages of gap, and reports whether it had any.
func (r *Region) releaseSome(gap Range) bool {
	end := min(object.AlignDown(gap.Hi, pageSize), r.High)
	from := r.nextCommitted(object.AlignUp(gap.Lo, pageSize), end)
	r.Release(from, min(from+ReleaseStep, end))
	return from < end
}

// Idle gives the committed bytes that hold no object.
func (s *Swept) Idle() size { return less(s.Committed(), s.Occupied) }

// ReleaseSome takes a step through the pages of the listed gaps. It reports false when it has been
// through them all, and then starts again.
func (s *Swept) ReleaseSome() bool {
	for range blocksPerStep {
		block, ok := s.free.current(s.mem, classOf(pageSize))
		if !ok {
			return false
		}
		if s.releaseSome(Range{Lo: block.Lo + object.MinSize, Hi: block.Hi}) {
			break
		}
		s.free.advance(s.mem)
	}
	return true
}

// Idle gives the committed bytes that hold neither an object nor a segment.
func (l *Large) Idle() size { return l.Committed() - l.ObjectPages - l.VectorsPages }

// ReleaseSome takes a step through the free pages, from the highest down, since the next objects will
// take the lowest. It reports whether there were any.
func (l *Large) ReleaseSome() bool {
	if l.truncateSome(l.gapBefore(len(l.Runs)).Lo) {
		return true
	}
	if l.Idle() == 0 {
		return false
	}
	for range blocksPerStep {
		if l.releasing <= 0 || l.releasing > len(l.Runs) {
			l.releasing = len(l.Runs)
		}
		if l.releaseSome(l.gapBefore(l.releasing - 1)) {
			break
		}
		l.releasing--
	}
	return true
}

// MakeRoom gives back idle pages of the old spaces until the account could take n bytes, and reports
// whether it gave back any.
func (s *Spaces) MakeRoom(n size) bool {
	before := s.Account.Used
	s.releaseOld(func() bool {
		capacity, _ := s.Account.Capacity()
		return s.Account.Used+s.Account.Reserve+n > capacity
	})
	return s.Account.Used < before
}

// MakeRoomWithinBounds is MakeRoom for a caller that is going through the side tables: no space gets
// shorter, so all of their pages stay.
func (s *Spaces) MakeRoomWithinBounds(n size) bool {
	s.Account.keepsTables = true
	defer func() { s.Account.keepsTables = false }()
	return s.MakeRoom(n)
}

func (s *Spaces) releaseOld(wanted func() bool) {
	for wanted() && s.Large.ReleaseSome() {
	}
	for _, old := range s.SweptSpaces() {
		for wanted() && old.ShrinkSome(0) {
		}
		for range 2 { // the first may start in the middle
			for wanted() && old.ReleaseSome() {
			}
		}
	}
}

// Trim gives back every page that holds no object.
func (s *Spaces) Trim() {
	for _, y := range s.YoungSpaces() {
		y.Trim()
	}
	s.releaseOld(func() bool { return true })
}
