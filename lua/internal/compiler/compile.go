package compiler

import (
	"errors"
	"sync"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// Limits that only the generator can find to be exceeded.
var (
	errRegisters    = errors.New("function or expression needs too many registers")
	errInstructions = errors.New("function or expression needs too many instructions")
)

// Compile compiles a chunk, whose byte-order mark and #! line the caller has removed. The result
// shares no memory with source. An error is a *syntax.Error, or else comes from meter, which may be nil.
func Compile(source []byte, chunkName string, meter bytecode.Meter) (*bytecode.Chunk, error) {
	return CompileAs(syntax.Standard, source, chunkName, meter)
}

// CompileAs is Compile for any dialect.
func CompileAs(dialect syntax.Dialect, source []byte, chunkName string, meter bytecode.Meter) (*bytecode.Chunk, error) {
	budget := bytecode.NewBudget(meter)
	var orphans []*bytecode.Function
	err := Stream(dialect, source, chunkName, budget, func(lent *bytecode.Function) {
		f, first := bytecode.New[bytecode.Function](budget), len(orphans)-len(lent.Children)
		*f = *lent
		f.Code, f.Constants, f.Keys = bytecode.Keep(budget, f.Code), bytecode.Keep(budget, f.Constants), bytecode.Clone(budget, f.Keys)
		f.Upvalues, f.Locals = bytecode.Clone(budget, f.Upvalues), bytecode.Keep(budget, f.Locals)
		f.PassedLines, f.Children = bytecode.Clone(budget, f.PassedLines), bytecode.Clone(budget, orphans[first:])
		orphans = bytecode.Append(budget, orphans[:first], f)
	})
	if err != nil {
		return nil, err
	}
	return &bytecode.Chunk{Source: chunkName, Main: orphans[0]}, nil
}

// Stream is CompileAs that keeps no function. It lends each to take, after its children, which are nil in it.
// take may recycle its Code and its Constants.
func Stream(dialect syntax.Dialect, source []byte, chunkName string, budget *bytecode.Budget, take func(*bytecode.Function)) error {
	st := streams.Get().(*stream)
	st.budget, st.dialect, st.source, st.chunkName, st.take = budget, dialect, source, chunkName, take
	err := st.run(recordRegisters)
	if errors.Is(err, errRegisters) { // in a function whose tree is partly forgotten
		err = st.run(0)
	}
	*st = stream{onParsed: st.onParsed}
	streams.Put(st)
	return err
}

// streams spares a small chunk any garbage in Go.
var streams = sync.Pool{New: func() any {
	st := new(stream)
	st.onParsed = st.takeParsed
	return st
}}

type stream struct {
	generator
	dialect   syntax.Dialect
	source    []byte
	chunkName string
	take      func(*bytecode.Function)
	onParsed  func(*syntax.Tree, *syntax.Function) // takeParsed

	parsed, taken int
	firstLimit    register // for records, in each function's first try
}

// run parses the chunk, and generates the functions that have not been taken.
func (st *stream) run(recordLimit register) error {
	return bytecode.Catch(func() {
		st.parsed, st.firstLimit = 0, recordLimit
		st.dialect.Parse(st.source, st.chunkName, st.budget, st.onParsed)
		st.budget.Flush()
	})
}

func (st *stream) takeParsed(tree *syntax.Tree, f *syntax.Function) {
	if st.parsed++; st.parsed <= st.taken {
		tree.Drop(f)
		return
	}
	st.tree, st.literals = tree, &tree.Literals
	st.generate(f, st.firstLimit)
	tree.Drop(f)
	st.take(st.finish(f))
	st.taken++
	st.recycle()
}

func (st *stream) generate(f *syntax.Function, recordLimit register) {
	err := st.tryFunction(f, recordLimit)
	switch {
	case err == nil:
	case errors.Is(err, errRegisters) && recordLimit > 0 && !st.tree.Nodes.HasHoles():
		st.generate(f, 0)
	case errors.Is(err, errRegisters) && recordLimit == 0, errors.Is(err, errInstructions):
		st.dialect.Blame(st.source, st.chunkName, st.budget, f, st.current, err.Error())
	default:
		bytecode.Abort(err)
	}
}

type generator struct {
	tree     *syntax.Tree
	literals *syntax.Literals
	budget   *bytecode.Budget
	labels   []namedLabel // by LabelID
	tries    int32        // calls of tryFunction

	// The rest is for the function at hand; the next one reuses the memory.
	code        []bytecode.Instruction
	constants   []syntax.LiteralID // a literal's Slot is its index here plus one, if it is here
	keys        []int32
	locals      []bytecode.Local
	result      bytecode.Function
	passedLines []bytecode.PassedLine

	top         register        // see the package comment
	frame       register        // the highest top so far
	recordLimit register        // a NewRecord's values must fit below it
	active      []int32         // for each register that a local holds, its index in locals
	closing     []register      // that hold to-be-closed values, in rising order
	loops       []loop          // innermost last
	lastTarget  bytecode.PC     // the newest label
	chain       []syntax.NodeID // links that wait for their left operands
	targets     []target        // of the assignment at hand
	keyRuns     [64]int32       // see recordKeys
	current     syntax.NodeID   // to blame if a limit is exceeded
}

func (g *generator) node(id syntax.NodeID) *syntax.Node { return g.tree.Nodes.At(id) }

// forget follows an item of a list, whose earlier items are of no further use: so the tree of a long
// function shrinks as its code grows.
func (g *generator) forget(first, done syntax.NodeID) { g.tree.Nodes.Forget(g.budget, first, done) }

func (g *generator) variable(id int32) *syntax.Variable {
	return g.tree.Variables.At(syntax.VariableID(id))
}

func (g *generator) tryFunction(f *syntax.Function, recordLimit register) error {
	return bytecode.Catch(func() {
		g.reset(f.Size)
		g.recordLimit = recordLimit
		g.setTop(register(f.Params))
		g.activate(int32(f.FirstParam), f.Params, 0)
		g.statements(g.node(f.Body), g.top)
		g.emit(f.EndLine, instruction{Op: bytecode.Return, B: 1})
		g.endLocals(0)
		g.threadJumps()
	})
}

func (g *generator) reset(estimate int) {
	g.code = bytecode.Expect(g.budget, g.code, min(estimate+estimate/16+8, bytecode.MaxInstructions))
	for len(g.labels) <= int(g.tree.Labels.Last()) {
		g.labels = bytecode.Append(g.budget, g.labels, namedLabel{})
	}
	g.keys, g.locals = g.keys[:0], g.locals[:0]
	g.active, g.closing, g.chain, g.loops = g.active[:0], g.closing[:0], g.chain[:0], g.loops[:0]
	g.passedLines = g.passedLines[:0]
	g.constants = g.constants[:0]
	g.top, g.frame, g.lastTarget = 0, 1, 0
	g.tries++
}

// finish lends the function that has been generated, until recycle.
func (g *generator) finish(source *syntax.Function) *bytecode.Function {
	f, isLast := &g.result, source.Line == 0
	g.chain = bytecode.Recycle(g.budget, g.chain)
	if isLast {
		g.literals.Seal()
	}
	*f = bytecode.Function{
		Params:      source.Params,
		Registers:   uint8(g.frame),
		IsVararg:    source.IsVararg,
		Line:        source.Line,
		LastLine:    source.LastLine,
		Code:        g.code,
		Constants:   bytecode.Resize(g.budget, f.Constants, len(g.constants)),
		Keys:        g.keys,
		Upvalues:    source.Upvalues,
		Locals:      g.locals,
		PassedLines: g.passedLines,
		Children:    bytecode.Resize(g.budget, f.Children, int(source.Children)),
	}
	for i := range f.Constants {
		f.Constants[i] = g.literals.Constant(g.constants[i])
	}
	g.constants = bytecode.Recycle(g.budget, g.constants)
	if isLast {
		g.literals.Release()
	}
	return f
}

// recycle gives back the memory that a large function has taken.
func (g *generator) recycle() {
	g.code, g.locals = bytecode.Recycle(g.budget, g.result.Code), bytecode.Recycle(g.budget, g.locals)
	g.result.Constants = bytecode.Recycle(g.budget, g.result.Constants)
}
