package ir

import "slices"

// Relation is a test of two operands. Each even one is followed by its opposite.
type Relation uint8

// The relations. A NaN makes FloatEqual, FloatLess and FloatAtMost false.
const (
	Equal Relation = iota
	NotEqual
	Below // unsigned
	AtLeast
	Above
	AtMost
	Less // signed
	NotLess
	Greater
	NotGreater
	Overlaps // has a bit in common
	Disjoint
	FloatEqual
	FloatNotEqual
	FloatLess
	FloatNotLess
	FloatAtMost
	FloatNotAtMost
)

// Opposite gives the relation that holds when r does not.
func (r Relation) Opposite() Relation { return r ^ 1 }

// Label is a place in a routine.
type Label struct{ Name string }

// Action is what a statement does.
type Action uint8

// The actions. Control never passes those from Goto on.
const (
	Mark     Action = iota // Label is here
	Assign                 // Var = X
	Store                  // the Load X = Y
	Branch                 // to Label if X and Y are in Relation
	Multiply               // Var = X * Y, or to Label if that overflows as a signed word
	Goto                   // Label
	Enter                  // Routine, with Args
	Dispatch               // to entry X of Table, with Args
	Leave                  // the core
)

// Stmt is one step of a routine.
type Stmt struct {
	Action   Action
	Var      *Var
	X, Y     *Expr
	Relation Relation
	Label    *Label
	Routine  *Routine
	Table    *Table
	Args     []*Expr
	IsRare   bool
}

// Ends reports whether control never reaches the statement after s.
func (s Stmt) Ends() bool { return s.Action >= Goto }

// Routine is a run of code that is jumped to and never returns.
type Routine struct {
	Name   string
	Params []*Var
	Body   []Stmt
}

// Table is a choice of routines whose parameters are alike.
type Table struct {
	Name    string
	Entries []Entry
}

// Entry is the routine for one constant.
type Entry struct {
	Key     Symbol
	Routine *Routine
}

// TableSize is the number of keys that a table has room for.
const TableSize = 256

// Program is a whole core. Its first routine is the entry, whose one parameter is a word.
type Program struct {
	Routines []*Routine
	Tables   []*Table
}

// Tidy removes the jumps, labels, statements and temporaries that do nothing.
func (r *Routine) Tidy() {
	for size := -1; size != len(r.Body); {
		size = len(r.Body)
		r.threadJumps()
		r.dropUnreachable()
		r.dropUnused()
	}
}

func (r *Routine) places() map[*Label]int {
	places := map[*Label]int{}
	for i, s := range r.Body {
		if s.Action == Mark {
			places[s.Label] = i
		}
	}
	return places
}

// skipMarks gives the first statement from i on that does something.
func (r *Routine) skipMarks(i int) int {
	for i < len(r.Body) && r.Body[i].Action == Mark {
		i++
	}
	return i
}

func (r *Routine) threadJumps() {
	places := r.places()
	for i := range r.Body {
		s := &r.Body[i]
		if s.Label == nil || s.Action == Mark {
			continue
		}
		place, ok := places[s.Label]
		if !ok {
			panic(r.Name + ": the label " + s.Label.Name + " is not placed in this routine")
		}
		switch target := r.skipMarks(place); {
		case s.Action != Multiply && target == r.skipMarks(i+1):
			*s = Stmt{Action: Mark, Label: &Label{}}
		case r.Body[target].Action == Goto:
			s.Label = r.Body[target].Label
		case s.Action == Branch && r.Body[i+1].Action == Goto && target == r.skipMarks(i+2):
			s.Relation, s.Label = s.Relation.Opposite(), r.Body[i+1].Label
			r.Body[i+1] = Stmt{Action: Mark, Label: &Label{}}
		}
	}
}

func (r *Routine) dropUnreachable() {
	places, reached := r.places(), make([]bool, len(r.Body))
	var walk func(int)
	walk = func(i int) {
		for ; i < len(r.Body) && !reached[i]; i++ {
			s := r.Body[i]
			if reached[i] = true; s.Label != nil && s.Action != Mark {
				walk(places[s.Label])
			}
			if s.Ends() {
				return
			}
		}
	}
	walk(0)
	var kept []Stmt
	for i, s := range r.Body {
		if reached[i] {
			kept = append(kept, s)
		}
	}
	r.Body = kept
}

func (r *Routine) dropUnused() {
	labels, vars := map[*Label]bool{}, map[*Var]bool{}
	for _, s := range r.Body {
		if s.Action != Mark {
			labels[s.Label] = true
		}
		for _, e := range append([]*Expr{s.X, s.Y}, s.Args...) {
			e.Visit(func(v *Var) { vars[v] = true })
		}
	}
	r.Body = slices.DeleteFunc(r.Body, func(s Stmt) bool {
		return s.Action == Mark && !labels[s.Label] || s.Action == Assign && !vars[s.Var] && !slices.Contains(Registers, s.Var)
	})
}
