package stdlib

import (
	"bytes"

	"github.com/tenure/tenure/lua/internal/pattern"
	"github.com/tenure/tenure/lua/internal/vm"
)

// The first two slots of every function here.
const (
	subjectSlot vm.Slot = 1
	patternSlot vm.Slot = 2
)

// checkSearch lends the subject and the pattern, and gives the offset that the third argument names,
// which may be just past the subject's end. May collect.
func checkSearch(s *vm.State) (subject, wanted []byte, from int) {
	first, second := s.Get(subjectSlot), s.Get(patternSlot)
	if !s.IsString(first) || !s.IsString(second) {
		s.CheckString(subjectSlot)
		second = s.CheckString(patternSlot)
		first = s.Get(subjectSlot)
	}
	subject, wanted = s.Bytes(first), s.Bytes(second)
	if start := s.Get(3); start.IsInt() {
		from = startOffset(start.Int(), len(subject))
	} else if start != vm.Nil {
		from = startOffset(s.CheckInt(3), len(subject))
	}
	if s.Compat {
		from = min(from, len(subject))
	}
	return subject, wanted, from
}

func stringFind(s *vm.State) vm.Results {
	subject, wanted, from := checkSearch(s)
	m := &scratchOf(s).matcher
	isLiteral := vm.Truthy(s.Get(4))
	if s.Spend(vm.SearchCost + len(wanted)/8); s.Top() <= 3 {
		offerSieve(s, m)
	}
	var (
		found bool
		err   error
	)
	switch {
	case from > len(subject):
	case isLiteral || pattern.IsPlain(wanted):
		found, err = m.FindPlain(subject, wanted, from)
	default:
		found, err = m.Find(subject, wanted, from)
	}
	if !found {
		return noneFound(s, err)
	}
	s.Push(vm.SmallInt(m.Whole().Start + 1))
	if s.Push(vm.SmallInt(m.Whole().End)); m.Captures() == 0 {
		return 2
	}
	return 2 + pushCaptures(s, m, m.Captures())
}

func offerSieve(s *vm.State, m *pattern.Matcher) {
	if wanted := s.Get(patternSlot); s.Strings().WantsSieve(wanted) {
		s.Strings().SetSieve(wanted, m.SieveOf(s.Bytes(wanted)))
	}
}

func noneFound(s *vm.State, err error) vm.Results {
	check(s, err)
	s.Push(vm.Nil)
	return 1
}

func stringMatch(s *vm.State) vm.Results {
	subject, wanted, from := checkSearch(s)
	if s.Spend(vm.SearchCost); from > len(subject) {
		return one(s, vm.Nil)
	}
	m := &scratchOf(s).matcher
	offerSieve(s, m)
	if found, err := m.Find(subject, wanted, from); !found {
		return noneFound(s, err)
	}
	return pushCaptures(s, m, m.Values())
}

// May collect.
func pushCaptures(s *vm.State, m *pattern.Matcher, n int) vm.Results {
	if n > vm.NativeSlots/2 {
		reserve(s, n, "too many captures")
	}
	for i := range n {
		s.Push(capture(s, m, i))
	}
	return vm.Results(n)
}

// May collect.
func capture(s *vm.State, m *pattern.Matcher, i int) vm.Value {
	span, err := m.Capture(i)
	if check(s, err); span.IsPosition() {
		return vm.SmallInt(span.Start + 1)
	}
	return s.Strings().Substring(s.Get(subjectSlot), span.Start, span.End)
}

// The upvalues of gmatch's iterator are the subject, the pattern, and these.
const (
	gmatchFrom    = 3
	gmatchLastEnd = 4
)

var gmatchStepNative = vm.Builtin(vm.Native{Call: gmatchStep, Name: "string.gmatch", Upvalues: gmatchLastEnd})

func stringGmatch(s *vm.State) vm.Results {
	_, _, from := checkSearch(s)
	s.SetTop(patternSlot)
	s.Push(vm.SmallInt(from))
	s.Push(vm.SmallInt(pattern.NoLastEnd))
	return one(s, s.NewFunction(gmatchStepNative, gmatchLastEnd))
}

func gmatchStep(s *vm.State) vm.Results {
	subject, wanted, from, lastEnd := s.Upvalue(1), s.Upvalue(2), s.Upvalue(gmatchFrom), s.Upvalue(gmatchLastEnd)
	if !s.IsString(subject) || !s.IsString(wanted) || !from.IsInt() || !lastEnd.IsInt() {
		raiseChangedUpvalue(s)
	}
	if uint64(from.Int()) > uint64(len(s.Bytes(subject))) {
		return 0
	}
	m := &scratchOf(s).matcher
	var (
		found bool
		err   error
	)
	rest, anchored := pattern.CutAnchor(s.Bytes(wanted))
	if anchored = anchored && s.Compat; anchored { // as in gopher-lua, it matches once
		found, err = m.Match(s.Bytes(subject), rest, int(from.Int()))
	} else {
		found, err = m.Search(s.Bytes(subject), s.Bytes(wanted), int(from.Int()), int(lastEnd.Int()))
	}
	if check(s, err); !found {
		return 0
	}
	if s.SetUpvalue(gmatchFrom, vm.SmallInt(m.Whole().End)); anchored {
		s.SetUpvalue(gmatchFrom, vm.SmallInt(len(s.Bytes(subject))+1))
	}
	s.SetUpvalue(gmatchLastEnd, vm.SmallInt(forbiddenEnd(s, m.Whole())))
	s.SetTop(0)
	s.Push(subject)
	return pushCaptures(s, m, m.Values())
}

// forbiddenEnd gives where the match after this one may not end. In Lua 5.1 an empty match can follow
// one that is not empty.
func forbiddenEnd(s *vm.State, match pattern.Span) int {
	if s.Compat && match.Start < match.End {
		return pattern.NoLastEnd
	}
	return match.End
}

const replacementSlot vm.Slot = 3

func stringGsub(s *vm.State) vm.Results {
	length := len(checkText(s, subjectSlot))
	s.CheckString(patternSlot)
	limit := s.OptInt(4, int64(length)+1)
	if limit < 0 && s.Compat {
		limit = int64(length) + 1
	}
	isText := s.IsText(s.Get(replacementSlot))
	if v := s.Get(replacementSlot); !isText && !s.IsFunction(v) && !s.IsTable(v) {
		s.ArgTypeError(replacementSlot, "string/function/table")
	}
	m := &scratchOf(s).matcher
	if s.Spend(vm.SearchCost); m.RulesOut(textAt(s, subjectSlot), textAt(s, patternSlot)) {
		offerSieve(s, m)
		s.Push(s.Get(subjectSlot))
		s.Push(vm.SmallInt(0))
		return 2
	}
	if isText {
		s.BurnBytes(len(checkText(s, replacementSlot)))
	}
	var b vm.Buffer
	b.Init(s)
	// The subject up to copied is accounted for in the buffer, which stays unused until a change.
	count, copied, changed := 0, 0, false
	isLiteral := isText && bytes.IndexByte(textAt(s, replacementSlot), '%') < 0
	for whole := noMatch; int64(count) < limit && nextToReplace(s, m, whole); count++ {
		whole = m.Whole()
		if !isText && !pushReplacement(s, m) {
			continue
		}
		b.AddSubstring(s.Get(subjectSlot), copied, whole.Start)
		if copied, changed = whole.End, true; isLiteral {
			b.AddValue(s.Get(replacementSlot))
		} else if isText {
			expandReplacement(s, m, &b)
		} else {
			b.AddValue(s.Pop())
		}
	}
	if changed {
		b.AddSubstring(s.Get(subjectSlot), copied, length)
		b.Finish()
	} else {
		s.Push(s.Get(subjectSlot))
	}
	s.Push(vm.SmallInt(count))
	return 2
}

var noMatch = pattern.Span{Start: pattern.NoLastEnd, End: pattern.NoLastEnd}

func nextToReplace(s *vm.State, m *pattern.Matcher, last pattern.Span) (found bool) {
	s.Burn(4)
	var err error
	if wanted, anchored := pattern.CutAnchor(textAt(s, patternSlot)); !anchored {
		found, err = m.Search(textAt(s, subjectSlot), wanted, max(last.End, 0), forbiddenEnd(s, last))
	} else if last == noMatch {
		found, err = m.Match(textAt(s, subjectSlot), wanted, 0)
	}
	check(s, err)
	return found
}

// pushReplacement pushes what a function or a table gives for a match, unless that says to keep it.
// May collect.
func pushReplacement(s *vm.State, m *pattern.Matcher) bool {
	var v vm.Value
	if s.IsTable(s.Get(replacementSlot)) {
		key := capture(s, m, 0)
		v = s.Index(s.Get(replacementSlot), key)
	} else {
		s.Push(s.Get(replacementSlot))
		s.Call(int(pushCaptures(s, m, m.Values())), 1)
		v = s.Pop()
	}
	if !vm.Truthy(v) {
		return false
	}
	if !s.IsText(v) {
		s.Errorf("invalid replacement value (a %s)", s.Type(v))
	}
	s.Push(v)
	return true
}

// expandReplacement adds the replacement string, with captures in place of its escapes. May collect.
func expandReplacement(s *vm.State, m *pattern.Matcher, b *vm.Buffer) {
	for at := 0; ; s.Burn(2) {
		text := textAt(s, replacementSlot)
		n := bytes.IndexByte(text[at:], '%')
		if n < 0 {
			b.AddSubstring(s.Get(replacementSlot), at, len(text))
			return
		}
		var escape byte
		if at+n+1 < len(text) {
			escape = text[at+n+1]
		}
		if s.Compat && escape != '%' && escape-'0' > 9 { // the '%' stands for itself
			b.AddSubstring(s.Get(replacementSlot), at, at+n+1)
			at += n + 1
			continue
		}
		b.AddSubstring(s.Get(replacementSlot), at, at+n)
		at += n + 2
		addEscape(s, m, b, escape)
	}
}

func addEscape(s *vm.State, m *pattern.Matcher, b *vm.Buffer, escape byte) {
	span := m.Whole()
	switch {
	case escape == '%':
		b.AddByte('%')
		return
	case escape < '0' || escape > '9':
		s.Errorf("invalid use of '%%' in replacement string")
	case int(escape-'0') > m.Values():
		s.Errorf("invalid capture index %%%c", escape)
	case escape != '0':
		var err error
		span, err = m.Capture(int(escape - '1'))
		check(s, err)
	}
	if span.IsPosition() {
		b.AddValue(vm.SmallInt(span.Start + 1))
	} else {
		b.AddSubstring(s.Get(subjectSlot), span.Start, span.End)
	}
}
