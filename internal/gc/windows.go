package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// A window is a sparse deck of tenured that a cycle means to empty. From the start of marking until it
// is emptied, the cycle records each card and each table entry that leads into it. It gives up one that
// too many lead into, as they do to shapes and metatables.
const (
	maxLeads = 1 << 14 // about a slice's work
	// sparse is the least that a window must gain.
	sparse = space.DeckSize / 16
	// bytesPerLead is a guess at the bytes of objects for each reference to them.
	bytesPerLead = 48
	// slotsPerLead is the slots of a stack that take as long to update as a card.
	slotsPerLead = 64
)

// lead is the number of a card; or a kind of entry, which no card has for its number, and then its index.
type lead uint32

const (
	inHandle lead = iota
	inFinalizers
)

// A window's leads lie in a chain of chunks, newest first.
type (
	chunk struct {
		next  chunkNumber
		leads [chunkLeads]lead
	}
	chunkNumber uint32 // from 1
)

const (
	chunkWords = 32
	chunkLeads = 2*chunkWords - 1
)

type window struct {
	deck           deckNumber
	newest, oldest chunkNumber
	leads          int
	last           lead
	// stacks is what the contexts among the leads add to their work, in leads: each is gone through whole.
	stacks      int
	lastContext ref
	givenUp     bool
	withheld    bool
}

type windows struct {
	list []window // in order of address; those before next are done
	next int
	// numbers has, for each deck of tenured, its place in the list plus one.
	numbers []uint32
	first   deckNumber

	arena     space.Vector // of chunks
	mostWords int
	spare     chunkNumber // a chain of them
}

func (ws *windows) any() bool { return ws.next < len(ws.list) }

func (ws *windows) forget() {
	*ws = windows{list: ws.list[:0], numbers: ws.numbers[:0], arena: ws.arena}
	ws.arena.Len = 0
}

// choose takes the sparsest decks, as many as gain so many bytes, and as their leads may have room for.
func (ws *windows) choose(h *Heap, toGain size) {
	if ws.forget(); toGain == 0 {
		return
	}
	tenured, least := &h.spaces.Tenured, size(sparse)
	end := tenured.Top - (tenured.Top-tenured.Lo)%space.DeckSize
	if h.cycle.cause == stats.CauseStress && h.openRoom() > 4*space.DeckSize {
		least, end = 0, tenured.Top
	}
	const grades = 64
	gradeOf := func(deck addr) int { return int(tenured.GapsIn(deck) * grades / space.DeckSize) }
	var counts [grades + 1]size
	for deck := tenured.Lo; deck < end; deck += space.DeckSize {
		counts[gradeOf(deck)]++
	}
	arena := max(min(h.openRoom()/3, h.usable()/32), h.spaces.Account.Reserve/2)
	toMove := arena / (word / 2) * bytesPerLead
	for grade := grades - 1; grade >= 0; grade-- {
		gain := size(grade) * space.DeckSize / grades
		if gain < least || toGain == 0 {
			counts[grade] = 0
			continue
		}
		counts[grade] = min(counts[grade], toMove/(space.DeckSize-gain), toGain/max(gain, 1)+1)
		toGain, toMove = less(toGain, counts[grade]*gain), toMove-counts[grade]*(space.DeckSize-gain)
	}
	counts[grades] = 0 // an empty deck is one gap already
	ws.first, ws.mostWords = deckOf(tenured.Lo), int(arena/word)
	for deck := tenured.Lo; deck < end; deck += space.DeckSize {
		ws.numbers = append(ws.numbers, 0)
		if left := &counts[gradeOf(deck)]; *left > 0 {
			*left--
			ws.list = append(ws.list, window{deck: deckOf(deck)})
			ws.numbers[len(ws.numbers)-1] = uint32(len(ws.list))
		}
	}
}

// setAside keeps chunks ready for what a slice or the threads record, since they cannot allocate.
func (ws *windows) setAside(h *Heap) {
	wanted := min(ws.arena.Len+(len(ws.list)-ws.next)*chunkWords+4*space.SegmentWords, ws.mostWords)
	for steps := 0; ws.any() && ws.arena.Cap < wanted && steps < 16 && h.spaces.Grow(&ws.arena); steps++ {
	}
}

// around gives the window that v leads into, if it is yet to be emptied.
func (ws *windows) around(v value) *window {
	if i := uint64(v)>>space.DeckShift - uint64(ws.first); i < uint64(len(ws.numbers)) && ws.numbers[i] != 0 {
		return &ws.list[ws.numbers[i]-1]
	}
	return nil
}

// recordSlot notes that the card of holder leads to v. Evacuation looks at the young objects, and at
// the window itself, in any case.
func (ws *windows) recordSlot(h *Heap, v value, holder addr) {
	w := ws.around(v)
	if w == nil || deckOf(holder) == w.deck || holder < h.spaces.Young.Hi {
		return
	}
	if card := lead(holder >> space.CardShift); card != w.last {
		ws.add(h, w, card)
		w.last = card
	}
}

// recordContext is recordSlot for any slot of a context, or of its stacks.
func (ws *windows) recordContext(h *Heap, v value, context ref) {
	if w := ws.around(v); w != nil && w.lastContext != context {
		w.lastContext = context
		if w.stacks += int(h.mem.Context(context).Top) / slotsPerLead; w.leads+w.stacks > maxLeads {
			ws.giveUp(h, w)
		}
		ws.recordSlot(h, v, addr(context))
	}
}

func (ws *windows) recordEntry(h *Heap, v value, kind lead, index int) {
	if w := ws.around(v); w != nil {
		ws.add(h, w, lead(index)) // they are read newest first
		ws.add(h, w, kind)
	}
}

func (ws *windows) chunk(h *Heap, n chunkNumber) *chunk {
	return object.View[chunk](h.spaces.Word(&ws.arena, int(n-1)*chunkWords))
}

func (ws *windows) add(h *Heap, w *window, l lead) {
	if w.givenUp {
		return
	}
	if w.leads%chunkLeads == 0 && (w.leads+w.stacks >= maxLeads || !ws.addChunk(h, w)) {
		ws.giveUp(h, w)
		return
	}
	ws.chunk(h, w.newest).leads[w.leads%chunkLeads] = l
	w.leads++
}

func (ws *windows) addChunk(h *Heap, w *window) bool {
	n := ws.spare
	switch {
	case n != 0:
		ws.spare = ws.chunk(h, n).next
	case ws.arena.Len+chunkWords <= ws.arena.Cap:
		ws.arena.Len += chunkWords
		n = chunkNumber(ws.arena.Len / chunkWords)
	default:
		return false
	}
	if ws.chunk(h, n).next, w.newest = w.newest, n; w.oldest == 0 {
		w.oldest = n
	}
	return true
}

func (ws *windows) giveUp(h *Heap, w *window) {
	ws.end(h, w)
	w.givenUp = true
}

// end stops the recording for w, and frees its chunks.
func (ws *windows) end(h *Heap, w *window) {
	if w.oldest != 0 {
		ws.chunk(h, w.oldest).next, ws.spare = ws.spare, w.newest
	}
	ws.numbers[w.deck-ws.first], w.newest, w.oldest, w.leads = 0, 0, 0, 0
}

// eachLead visits the cards and the entries that lead into w.
func (ws *windows) eachLead(h *Heap, w *window, card func(span), entry func(kind lead, index int)) {
	kind, isIndex := lead(0), false
	for n, count := w.newest, (w.leads-1)%chunkLeads+1; n != 0; n, count = ws.chunk(h, n).next, chunkLeads {
		for _, l := range slices.Backward(ws.chunk(h, n).leads[:count]) {
			switch {
			case isIndex:
				entry(kind, int(l))
				isIndex = false
			case l <= inFinalizers:
				kind, isIndex = l, true
			default:
				card(span{Lo: addr(l) << space.CardShift, Hi: addr(l+1) << space.CardShift})
			}
		}
	}
}

// withhold keeps the sweep that has just begun from handing out the windows' gaps.
func (ws *windows) withhold(h *Heap) {
	for i := range ws.list {
		w := &ws.list[i]
		if w.withheld = !w.givenUp && h.spaces.Tenured.Withhold(w.deck.span().Lo); !w.withheld {
			ws.giveUp(h, w)
		}
	}
}
