package lang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
)

// Machine is what a definition may know of its back end. None of it changes what a path does.
type Machine struct {
	// CopiesFusedCode says that a copy of a routine is worth its size, to save a direct jump.
	CopiesFusedCode bool
	// KeepsOrder says that no compiler moves a load after the back end has placed it.
	KeepsOrder bool
}

type programBuilder struct {
	ir.Program
	machine  Machine
	routines map[string]*ir.Routine
}

type routineBuilder struct {
	*programBuilder
	*ir.Routine
	asides []ir.Stmt
	isRare bool
	names  map[string]int
	once   map[string]Label

	place, known *ir.Expr // see Assume
}

// building is the routine that statements go to.
var building *routineBuilder

// Build gives the core that starts with entry. Only one may be under way at a time.
func Build(machine Machine, entry func(argument Int)) *ir.Program {
	p := &programBuilder{machine: machine, routines: map[string]*ir.Routine{}}
	building = &routineBuilder{programBuilder: p}
	defer func() { building = nil }()
	argument := N(0)
	define("entry", Params{&argument}, func() { entry(argument) })
	return &p.Program
}

// Target gives the machine that is being built for.
func Target() Machine { return building.machine }

func record(s ir.Stmt) {
	if s.IsRare = building.isRare; building.place != nil && !s.IsRare {
		if s.Y = s.Y.Replacing(building.place, building.known); s.Action != ir.Store {
			s.X = s.X.Replacing(building.place, building.known)
		}
	}
	building.Body = append(building.Body, s)
}

func (b *routineBuilder) unique(name string) string {
	stem := strings.TrimRight(name, "0123456789")
	if b.names[stem]++; b.names[stem] > 1 {
		return stem + strconv.Itoa(b.names[stem])
	}
	return stem
}

func (b *routineBuilder) newVar(name string, kind ir.Kind) *ir.Var {
	return &ir.Var{Name: b.unique(name), Kind: kind}
}

// checkEnded makes sure that control cannot run off the end of what has been recorded.
func (b *routineBuilder) checkEnded() {
	for _, s := range slices.Backward(b.Body) {
		if s.Ends() {
			return
		}
		isTarget := func(from ir.Stmt) bool { return from.Action != ir.Mark && from.Label == s.Label }
		if s.Action != ir.Mark || slices.ContainsFunc(b.Body, isTarget) || slices.ContainsFunc(b.asides, isTarget) {
			break
		}
	}
	panic(b.Name + ": control runs off the end")
}

// Once is Aside for code that is the same wherever a routine asks for it by this name.
func Once(name string, body func()) Label {
	if _, ok := building.once[name]; !ok {
		building.once[name] = Aside(name, body)
	}
	return building.once[name]
}

// Params lists the Go variables through which a routine's body sees its arguments.
type Params []interface{ slot() **ir.Expr }

func (x *Int) slot() **ir.Expr   { return &x.e }
func (v *Value) slot() **ir.Expr { return &v.e }
func (a *Addr) slot() **ir.Expr  { return &a.e }
func (p *Ptr) slot() **ir.Expr   { return &p.e }

func (params Params) arguments() (args []*ir.Expr) {
	for _, p := range params {
		args = append(args, *p.slot())
	}
	return args
}

// define gives the routine of this name, and records its body the first time.
func define(name string, params Params, body func()) *ir.Routine {
	outer := building
	if r, ok := outer.routines[name]; ok {
		return r
	}
	r, args := &ir.Routine{Name: name}, params.arguments()
	outer.routines[name], outer.Routines = r, append(outer.Routines, r)
	building = &routineBuilder{programBuilder: outer.programBuilder, Routine: r, names: map[string]int{}, once: map[string]Label{}}
	for _, v := range ir.Registers {
		building.unique(v.Name)
	}
	for i, arg := range args {
		name := "argument"
		if arg.Op == ir.Read {
			name = arg.Var.Name
		}
		r.Params = append(r.Params, building.newVar(name, arg.Kind))
		*params[i].slot() = read(r.Params[i])
	}
	body()
	building.checkEnded()
	r.Body = append(r.Body, building.asides...)
	r.Tidy()
	for i, arg := range args {
		*params[i].slot() = arg
	}
	building = outer
	return r
}

// Shared jumps to a routine of which the core has one copy, whoever asks for it by this name. Its body
// may use no temporary of the caller's but through params, and those it may Set. Routines may
// not jump to each other in a cycle, but through Dispatch: Go's linker would take that for recursion.
func Shared(name string, params Params, body func()) {
	record(ir.Stmt{Action: ir.Enter, Routine: define(name, params, body), Args: params.arguments()})
}

// Case is an entry of a table: the constant of package vm that chooses it, and a routine as for Shared.
type Case struct {
	Key, Name string
	Body      func()
}

// Dispatch jumps through the table of this name, of which key must choose a case.
func Dispatch(name string, key Int, params Params, cases func() []Case) {
	p := building.programBuilder
	i := slices.IndexFunc(p.Tables, func(t *ir.Table) bool { return t.Name == name })
	if i < 0 {
		table := &ir.Table{Name: name}
		i, p.Tables = len(p.Tables), append(p.Tables, table)
		for _, c := range cases() {
			entry := ir.Entry{Key: Const(c.Key).e.Offset.Symbols[0], Routine: define(c.Name, params, c.Body)}
			table.Entries = append(table.Entries, entry)
		}
	}
	record(ir.Stmt{Action: ir.Dispatch, Table: p.Tables[i], X: key.e, Args: params.arguments()})
}

// Separately runs body with no memory of Once or Assume, for a routine that has several instructions in it.
func Separately(body func()) {
	b := building
	once, place, known := b.once, b.place, b.known
	b.once, b.place = map[string]Label{}, nil
	body()
	b.once, b.place, b.known = once, place, known
}

// Assume says that the temporary v has what is in place, which will not be read once it has been written. Code
// that is out of line still reads the place, so that v need not be kept for it.
func Assume(place, v Value) { building.place, building.known = place.e, v.e }
