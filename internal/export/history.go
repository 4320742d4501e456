package export

import (
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// History picks out the records about the objects that ever had one id. It takes the trace twice:
// as a trace.Sink, and then through Filter.
type History struct {
	id       trace.ObjectID
	follower follower
	chosen   map[life]bool
	found    bool
}

// life numbers an object for as long as it lives, from 1.
type life int64

// follower knows which life has each id.
type follower struct {
	arenas map[stats.Space]map[trace.ObjectID]life
	last   life
}

func (f *follower) put(arena stats.Space, id trace.ObjectID, l life) {
	if f.arenas == nil {
		f.arenas = map[stats.Space]map[trace.ObjectID]life{}
	}
	if f.arenas[arena] == nil {
		f.arenas[arena] = map[trace.ObjectID]life{}
	}
	f.arenas[arena][id] = l
}

// take gives a new life for an object whose allocation the trace lacks.
func (f *follower) take(arena stats.Space, id trace.ObjectID) life {
	l := f.arenas[arena][id]
	if delete(f.arenas[arena], id); l == 0 {
		f.last++
		l = f.last
	}
	return l
}

// follow calls visit for each object that r is about, with its ids there. An object of a snapshot
// that is not tracked has no life.
func (f *follower) follow(r trace.Record, visit func(life, trace.ObjectID)) {
	switch r := r.(type) {
	case *trace.Allocation:
		f.last++
		f.put(r.Arena, r.Object, f.last)
		visit(f.last, r.Object)
	case *trace.Move:
		l := f.take(r.FromArena, r.From)
		f.put(r.ToArena, r.To, l)
		visit(l, r.From)
		visit(l, r.To)
	case *trace.Free:
		visit(f.take(r.Arena, r.Object), r.Object)
	case *trace.DeleteArena:
		for id, l := range f.arenas[r.Arena] {
			visit(l, id)
		}
		delete(f.arenas, r.Arena)
	case *trace.Dropped:
		clear(f.arenas)
	case *trace.Object:
		visit(f.arenas[r.Arena][r.ID], r.ID)
	}
}

// NewHistory starts the search for an id.
func NewHistory(id trace.ObjectID) *History { return &History{id: id, chosen: map[life]bool{}} }

// Write takes a record of the first reading.
func (h *History) Write(r trace.Record) error {
	h.follower.follow(r, func(l life, id trace.ObjectID) {
		if id == h.id {
			h.found, h.chosen[l] = true, l != 0
		}
	})
	return nil
}

// Found reports whether any object had the id.
func (h *History) Found() bool { return h.found }

// Filter gives a function to call for each record of the second reading. It reports whether the
// record belongs to the history.
func (h *History) Filter() func(trace.Record) bool {
	h.follower = follower{}
	concerns := false
	return func(r trace.Record) bool {
		if r.Kind() != trace.KindReferences {
			concerns = false
		}
		h.follower.follow(r, func(l life, id trace.ObjectID) { concerns = concerns || h.chosen[l] || id == h.id })
		return concerns
	}
}
