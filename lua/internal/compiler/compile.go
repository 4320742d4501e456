package compiler

import (
	"errors"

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
	var chunk *bytecode.Chunk
	err := bytecode.Catch(func() {
		budget := bytecode.NewBudget(meter)
		g := newGenerator(dialect.Parse(source, chunkName, budget), budget)
		last := g.tree.Functions.Last()
		for id := syntax.FunctionID(1); id <= last; id++ {
			err := g.tryFunction(id, recordRegisters)
			if errors.Is(err, errRegisters) {
				err = g.tryFunction(id, 0)
			}
			if errors.Is(err, errRegisters) || errors.Is(err, errInstructions) {
				dialect.Blame(source, chunkName, budget, g.current, err.Error())
			} else if err != nil {
				bytecode.Abort(err)
			}
		}
		budget.Flush()
		chunk = &bytecode.Chunk{Source: chunkName, Main: g.compiled[last]}
	})
	return chunk, err
}

type generator struct {
	tree     *syntax.Tree
	literals *syntax.Literals
	budget   *bytecode.Budget
	compiled []*bytecode.Function // by FunctionID
	labels   []namedLabel         // by LabelID
	tries    int32                // calls of tryFunction

	// The rest is for the function at hand; the next one reuses the memory.
	code        []bytecode.Instruction
	constants   syntax.Arena[int32, syntax.LiteralID] // a literal's Slot is its index here, if it is here
	keys        []int32
	locals      []bytecode.Local
	children    []*bytecode.Function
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

func newGenerator(tree *syntax.Tree, budget *bytecode.Budget) *generator {
	g := bytecode.New[generator](budget)
	g.tree, g.literals, g.budget = tree, &tree.Literals, budget
	g.compiled = bytecode.Make[*bytecode.Function](budget, int(tree.Functions.Last())+1)
	g.labels = bytecode.Make[namedLabel](budget, int(tree.Labels.Last())+1)
	return g
}

func (g *generator) node(id syntax.NodeID) *syntax.Node { return g.tree.Nodes.At(id) }

func (g *generator) variable(id int32) *syntax.Variable {
	return g.tree.Variables.At(syntax.VariableID(id))
}

// tryFunction generates a function whose children are done.
func (g *generator) tryFunction(id syntax.FunctionID, recordLimit register) error {
	f := g.tree.Functions.At(id)
	return bytecode.Catch(func() {
		g.reset(f.Size)
		g.recordLimit = recordLimit
		g.setTop(register(f.Params))
		g.activate(int32(f.FirstParam), f.Params, 0)
		g.statements(g.node(f.Body), g.top)
		g.emit(f.EndLine, instruction{Op: bytecode.Return, B: 1})
		g.endLocals(0)
		g.threadJumps()
		g.compiled[id] = g.finish(f)
	})
}

func (g *generator) reset(estimate int) {
	if estimate = min(estimate+estimate/16+8, bytecode.MaxInstructions); estimate > cap(g.code) {
		g.code = bytecode.Make[bytecode.Instruction](g.budget, estimate)
	}
	g.code, g.keys, g.locals, g.children = g.code[:0], g.keys[:0], g.locals[:0], g.children[:0]
	g.active, g.closing, g.chain, g.loops = g.active[:0], g.closing[:0], g.chain[:0], g.loops[:0]
	g.passedLines = g.passedLines[:0]
	g.constants.Truncate(0)
	g.top, g.frame, g.lastTarget = 0, 1, 0
	g.tries++
}

func (g *generator) finish(source *syntax.Function) *bytecode.Function {
	f := bytecode.New[bytecode.Function](g.budget)
	*f = bytecode.Function{
		Params:      source.Params,
		Registers:   uint8(g.frame),
		IsVararg:    source.IsVararg,
		Line:        source.Line,
		LastLine:    source.LastLine,
		Constants:   bytecode.Make[bytecode.Constant](g.budget, int(g.constants.Last())),
		Keys:        bytecode.Clone(g.budget, g.keys),
		Upvalues:    source.Upvalues,
		Locals:      bytecode.Clone(g.budget, g.locals),
		PassedLines: bytecode.Clone(g.budget, g.passedLines),
		Children:    bytecode.Clone(g.budget, g.children),
	}
	for i := range f.Constants {
		f.Constants[i] = g.literals.Constant(*g.constants.At(int32(i) + 1))
	}
	if 2*len(g.code) >= cap(g.code) {
		f.Code, g.code = g.code, nil // a copy would cost more than the slack does
	} else {
		f.Code = bytecode.Clone(g.budget, g.code)
	}
	return f
}
