package pattern

import "math/bits"

// kind says what an item does.
type kind uint8

const (
	single   kind = iota // one member of the set
	optional             // ?
	longest              // * and +
	shortest             // -
	openCapture
	closeCapture
	positionCapture
	subjectEnd // $
	balanced   // %b
	frontier   // %f
	reference  // %1
	// One of these ends each window.
	accept
	fault
	more
)

// item is one element of a pattern. A pattern has no alternatives, so the number of each capture, and each
// fault, is known from the text alone.
type item struct {
	set byteSet
	// first has every byte at which matching from this item on could succeed or reach a fault.
	first byteSet
	kind  kind
	// isFinal says that no other choice for a repetition could do better than the longest.
	isFinal        bool
	isRequired     bool // of a repetition: it is a +
	capture        uint8
	opener, closer byte
}

// windowItems bounds the memory of a pattern of any length. The items past the first window are compiled
// whenever a match reaches them.
const windowItems = 32

// place is how far a pattern has been compiled.
type place struct {
	offset   int
	captures uint8
	open     uint32 // a bit for each capture that is not closed
}

// window is a run of items.
type window struct {
	items []item
	end   place
	fault error // what its last item reports
}

// compile fills w from a place on. It spends steps only on a long set.
func (m *Matcher) compile(w *window, pattern []byte, from place) {
	w.items, w.end, w.fault = w.items[:0], from, nil
	for {
		w.items = append(w.items, item{kind: more, first: anyByte})
		it := &w.items[len(w.items)-1]
		if w.end.offset == len(pattern) {
			it.kind, it.capture = accept, w.end.captures
		} else if len(w.items) < windowItems {
			if w.fault = m.readItem(it, pattern, &w.end); w.fault != nil {
				it.kind = fault
			}
		}
		if it.kind >= accept {
			break
		}
	}
	if from.offset == 0 { // further on, a try that is left out might have been too deep
		lookAhead(w.items)
	}
}

// lookAhead works out first and isFinal.
func lookAhead(items []item) {
	next := &items[len(items)-1]
	cannotFail := next.kind == accept
	for i := len(items) - 2; i >= 0; i-- {
		it := &items[i]
		it.isFinal = cannotFail || !it.set.meets(&next.first)
		switch {
		case it.kind == reference:
			cannotFail = false
		case it.kind == single || it.isRequired || it.kind >= subjectEnd:
			it.first, cannotFail = it.set, false
		default:
			it.first = it.set
			it.first.addAll(&next.first)
		}
		next = it
	}
}

func (m *Matcher) readItem(it *item, pattern []byte, at *place) error {
	switch rest := pattern[at.offset:]; {
	case rest[0] == '(':
		if at.captures == MaxCaptures {
			return errTooManyCaptures
		}
		if it.kind, it.capture = openCapture, at.captures; len(rest) > 1 && rest[1] == ')' {
			it.kind = positionCapture
			at.offset++
		} else {
			at.open |= 1 << it.capture
		}
		at.captures++
	case rest[0] == ')':
		if at.open == 0 {
			return errUnopenedCapture
		}
		it.kind, it.capture = closeCapture, uint8(bits.Len32(at.open)-1)
		at.open &^= 1 << it.capture
	case rest[0] == '$' && len(rest) == 1:
		it.kind = subjectEnd
	case rest[0] == '%' && len(rest) > 1 && (rest[1] == 'b' || rest[1] == 'f' || rest[1]-'0' <= 9):
		n, err := m.readEscape(it, rest, at)
		at.offset += n
		return err
	default:
		n, err := m.readRepetition(it, rest)
		at.offset += n
		return err
	}
	at.offset++
	return nil
}

// readEscape reads %b, %f or a back reference, and gives its length.
func (m *Matcher) readEscape(it *item, text []byte, at *place) (int, error) {
	switch text[1] {
	case 'b':
		if len(text) < 4 {
			return 0, errBalanceArguments
		}
		it.kind, it.opener, it.closer = balanced, text[2], text[3]
		it.set.add(it.opener)
		return 4, nil
	case 'f':
		if len(text) == 2 || text[2] != '[' {
			return 0, errFrontierSet
		}
		n, err := m.readSet(&it.set, text[2:])
		it.kind = frontier
		return 2 + n, err
	}
	index := int(text[1]) - '1'
	if index < 0 || index >= int(at.captures) || at.open>>index&1 != 0 {
		return 0, captureIndexError(index)
	}
	it.kind, it.capture = reference, uint8(index)
	return 2, nil
}

// readRepetition reads a class and its suffix, if it has one, and gives their length.
func (m *Matcher) readRepetition(it *item, text []byte) (int, error) {
	n, err := m.readClass(&it.set, text)
	if it.kind = single; err != nil || n == len(text) {
		return n, err
	}
	switch text[n] {
	case '?':
		it.kind = optional
	case '*', '+':
		it.kind, it.isRequired = longest, text[n] == '+'
	case '-':
		it.kind = shortest
	default:
		return n, nil
	}
	return n + 1, nil
}
