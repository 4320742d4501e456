package backend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
)

// Portable gives the source of the core in Go, not yet formatted: one function that calls nothing, so that
// its variables stay in registers. Each routine is a block of it, and each table a switch.
func Portable(p *ir.Program) []byte {
	w := &goWriter{arguments: map[string]ir.Kind{}}
	w.line("%s = uint64(results)", w.argument(0, ir.Word))
	for i, r := range p.Routines {
		if i > 0 {
			w.line("\n%s:", r.Name)
		}
		w.routine(r)
	}
	for _, t := range p.Tables {
		w.table(t)
	}
	body := w.String()
	w.Reset()
	w.line("%s//go:build !(amd64 || arm64) || purego\n\npackage vm\n\nimport (\n\"math\"\n\"math/bits\"\n\"unsafe\"\n)\n", Banner)
	w.line("func runPortableCore(s *State, results int) {\nstate := unsafe.Pointer(s)\nvar key uint8")
	for _, v := range ir.Registers[1:] {
		w.line("var %s %s", v.Name, goTypes[v.Kind])
	}
	for _, name := range w.order {
		w.line("var %s %s", name, goTypes[w.arguments[name]])
	}
	w.line("%s}\n\nfunc high(hi, _ uint64) uint64 { return hi }", body)
	return []byte(w.String())
}

type goWriter struct {
	strings.Builder
	arguments map[string]ir.Kind // the variables that pass between routines
	order     []string
}

var (
	goTypes = map[ir.Kind]string{ir.Word: "uint64", ir.Pointer: "unsafe.Pointer", ir.Float: "float64"}
	goForms = map[ir.Op]string{
		ir.Sub: "(%s - %s)", ir.Mul: "(%s * %s)", ir.And: "(%s & %s)", ir.Or: "(%s | %s)", ir.Xor: "(%s ^ %s)",
		ir.Quo: "uint64(int64(%s) / int64(%s))", ir.Rem: "uint64(int64(%s) %% int64(%s))", ir.MulHigh: "high(bits.Mul64(%s, %s))",
		ir.Shl: "(%s << (%s & 63))", ir.Shr: "(%s >> (%s & 63))", ir.Sar: "uint64(int64(%s) >> (%s & 63))",
		ir.FloatAdd: "float64(%s + %s)", ir.FloatSub: "float64(%s - %s)", ir.FloatMul: "float64(%s * %s)", ir.FloatDiv: "float64(%s / %s)",
	}
	goUnaryForms = map[ir.Op]string{
		ir.Sqrt: "math.Sqrt(%s)", ir.ToFloat: "float64(int64(%s))", ir.Truncate: "uint64(int64(%s))",
		ir.TrailingZeros: "uint64(bits.TrailingZeros64(%s))",
		ir.FromBits:      "math.Float64frombits(%s)", ir.ToBits: "math.Float64bits(%s)", ir.PointerBits: "uint64(uintptr(%s))",
	}
	goRelations = map[ir.Relation]string{
		ir.Equal: "%s == %s", ir.NotEqual: "%s != %s", ir.Below: "%s < %s", ir.AtLeast: "%s >= %s", ir.Above: "%s > %s", ir.AtMost: "%s <= %s",
		ir.Less: "int64(%s) < int64(%s)", ir.NotLess: "int64(%s) >= int64(%s)", ir.Greater: "int64(%s) > int64(%s)", ir.NotGreater: "int64(%s) <= int64(%s)",
		ir.Overlaps: "%s&%s != 0", ir.Disjoint: "%s&%s == 0",
		ir.FloatEqual: "%s == %s", ir.FloatNotEqual: "%s != %s", ir.FloatLess: "%s < %s", ir.FloatNotLess: "!(%s < %s)",
		ir.FloatAtMost: "%s <= %s", ir.FloatNotAtMost: "!(%s <= %s)",
	}
)

func (w *goWriter) line(format string, args ...any) { fmt.Fprintf(&w.Builder, format+"\n", args...) }

func (w *goWriter) argument(i int, kind ir.Kind) string {
	name := fmt.Sprint("passedWord", i)
	if kind == ir.Pointer {
		name = fmt.Sprint("passedPointer", i)
	}
	if _, ok := w.arguments[name]; !ok {
		w.arguments[name], w.order = kind, append(w.order, name)
	}
	return name
}

func (w *goWriter) routine(r *ir.Routine) {
	w.line("{")
	w.declare(r)
	label := func(l *ir.Label) string { return r.Name + "_" + l.Name }
	for _, s := range r.Body {
		switch s.Action {
		case ir.Mark:
			w.line("%s:", label(s.Label))
		case ir.Assign:
			w.line("%s = %s", goName(s.Var), goExpr(s.X))
		case ir.Store:
			w.line("%s = %s(%s)", goPlace(s.X), goPlaceType(s.X), goExpr(s.Y))
		case ir.Branch:
			w.line("if "+goRelations[s.Relation]+" { goto %s }", goExpr(s.X), goExpr(s.Y), label(s.Label))
		case ir.Multiply:
			w.line("{\nx, y := %s, %s\nhigh, low := bits.Mul64(x, y)", goExpr(s.X), goExpr(s.Y))
			w.line("if high-x>>63*y-y>>63*x != -(low>>63) { goto %s }\n%s = low\n}", label(s.Label), goName(s.Var))
		case ir.Goto:
			w.line("goto %s", label(s.Label))
		case ir.Enter:
			w.pass(s.Args)
			w.line("goto %s", s.Routine.Name)
		case ir.Dispatch:
			w.pass(s.Args)
			w.line("key = uint8(%s)\ngoto %s", goExpr(s.X), s.Table.Name)
		case ir.Leave:
			w.line("return")
		}
	}
	w.line("}")
}

// declare comes first in a block, since a goto may pass no declaration.
func (w *goWriter) declare(r *ir.Routine) {
	var declared []*ir.Var
	use := func(v *ir.Var) {
		if slices.Contains(declared, v) || slices.Contains(ir.Registers, v) {
			return
		}
		declared = append(declared, v)
		if i := slices.Index(r.Params, v); i >= 0 {
			w.line("%s := %s", goName(v), w.argument(i, v.Kind))
		} else {
			w.line("var %s %s", goName(v), goTypes[v.Kind])
		}
	}
	for _, s := range r.Body {
		for _, e := range append([]*ir.Expr{s.X, s.Y}, s.Args...) {
			e.Visit(use)
		}
	}
}

func (w *goWriter) pass(args []*ir.Expr) {
	for i, arg := range args {
		w.line("%s = %s", w.argument(i, arg.Kind), goExpr(arg))
	}
}

func (w *goWriter) table(t *ir.Table) {
	w.line("\n%s:\nswitch key {", t.Name)
	var routines []*ir.Routine
	keys := map[*ir.Routine][]string{}
	for _, e := range t.Entries {
		if keys[e.Routine] == nil {
			routines = append(routines, e.Routine)
		}
		keys[e.Routine] = append(keys[e.Routine], "uint8("+e.Key.Go+")")
	}
	for _, r := range routines {
		w.line("case %s:\ngoto %s", strings.Join(keys[r], ",\n"), r.Name)
	}
	w.line("}\npanic(\"vm: no entry in %s\")", t.Name)
}

// goName keeps temporaries apart from the names of package vm.
func goName(v *ir.Var) string {
	if slices.Contains(ir.Registers, v) {
		return v.Name
	}
	return "_" + v.Name
}

func goPlaceType(e *ir.Expr) string {
	switch {
	case e.Kind == ir.Pointer:
		return goTypes[e.Kind]
	case e.IsSigned:
		return fmt.Sprint("int", 8*e.Size)
	}
	return fmt.Sprint("uint", 8*e.Size)
}

func goPlace(e *ir.Expr) string { return fmt.Sprintf("*(*%s)(%s)", goPlaceType(e), goExpr(e.X)) }

func goOffset(o ir.Offset, typ string) string {
	return sumText(o, func(s ir.Symbol) string { return typ + "(" + s.Go + ")" })
}

func goExpr(e *ir.Expr) string {
	switch n, isNumber := e.Number(); {
	case e.Op == ir.Read:
		return goName(e.Var)
	case isNumber && n < 0:
		return fmt.Sprintf("%#x", uint64(n))
	case e.Op == ir.Constant:
		return "(" + goOffset(e.Offset, "uint64") + ")"
	case e.Op == ir.Wide:
		return fmt.Sprintf("%#x", e.Bits)
	case e.Op == ir.Load && e.Size == 8:
		return "(" + goPlace(e) + ")"
	case e.Op == ir.Load:
		return "uint64(" + goPlace(e) + ")"
	case e.Op == ir.Add:
		return goSum(e)
	case e.Op == ir.Sub && e.Kind == ir.Pointer:
		return fmt.Sprintf("unsafe.Add(%s, -%s)", goExpr(e.X), goExpr(e.Y))
	case e.Op == ir.Sub && e.X.Op == ir.Constant && e.Y.Op == ir.Wide: // Go's constants do not wrap around
		return fmt.Sprintf("(%s + %#x)", goExpr(e.X), -e.Y.Bits)
	case goUnaryForms[e.Op] != "":
		return fmt.Sprintf(goUnaryForms[e.Op], goExpr(e.X))
	}
	return fmt.Sprintf(goForms[e.Op], goExpr(e.X), goExpr(e.Y))
}

func goSum(e *ir.Expr) string {
	terms, offset := e.Sum()
	var parts []string
	for _, t := range terms {
		if part := goExpr(t.X); t.Shift == 0 {
			parts = append(parts, part)
		} else {
			parts = append(parts, fmt.Sprint(part, "<<", t.Shift))
		}
	}
	if e.Kind != ir.Pointer {
		if !offset.IsZero() {
			parts = append(parts, goOffset(offset, "uint64"))
		}
		return "(" + strings.ReplaceAll(strings.Join(parts, "+"), "+-", "-") + ")"
	}
	if !offset.IsZero() {
		parts = append(parts, goOffset(offset, "int"))
	}
	sum := parts[0]
	for _, part := range parts[1:] {
		sum = fmt.Sprintf("unsafe.Add(%s, %s)", sum, part)
	}
	return sum
}
