package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/tenure/tenure/lua"
)

// invocation is the script and its arguments.
type invocation struct {
	script      []string
	afterDashes bool // so that "-" is a file's name
	isSaved     bool // the script is a saved state
}

// file gives the script's name, if there is one.
func (i invocation) file() []string { return i.script[:min(1, len(i.script))] }

// interpreter does what the manual says of the standalone interpreter.
type interpreter struct {
	invocation
	flags   *runFlags
	state   *lua.State
	stopper *stopper
	tracer  *tracer
	cpu     cpuProfiler
	console io.Writer // standard output, for the banner and the prompts

	firstSteps lua.Steps // that a saved state had taken
	isInCall   bool      // of withinCall, where nothing can pause
	pausedBy   error     // the reason to save, once a chunk has paused
}

// show writes to the console, which tells the stopper of a failure that matters.
func (in *interpreter) show(text string) { _, _ = io.WriteString(in.console, text) }

func (in *interpreter) run(ctx context.Context) error {
	switch {
	case in.isSaved:
		return in.resume(ctx)
	case in.flags.save.isSet:
		return in.main(ctx)
	}
	return in.withinCall(ctx, in.main)
}

// withinCall runs body within one Go function. So one step budget covers it all, and the stack has the
// bottom frame that scripts expect when they count levels.
func (in *interpreter) withinCall(ctx context.Context, body func(context.Context) error) error {
	var failure error
	main, err := in.state.NewFunction(bottomFrame(func() {
		in.isInCall = true
		failure = body(ctx)
		in.isInCall = false
	}).call)
	if err == nil {
		_, err = in.state.Call(in.withBudget(ctx, 0), main)
	}
	return cmp.Or(failure, err)
}

// bottomFrame gives that function a name by which CPU profiles know to leave it out: bridge.CommandFrame.
type bottomFrame func()

func (f bottomFrame) call(lua.Call) error {
	f()
	return nil
}

// stepsLeft gives what remains of --max-steps, or zero without it.
func (in *interpreter) stepsLeft() lua.Steps {
	if in.flags.maxSteps == 0 {
		return 0
	}
	return max(lua.Steps(in.flags.maxSteps)-(in.state.Steps()-in.firstSteps), 1)
}

// withBudget gives the steps that are left to a call which has taken some already.
func (in *interpreter) withBudget(ctx context.Context, taken lua.Steps) context.Context {
	if left := in.flags.withGrace(in.stepsLeft()); left > 0 {
		return lua.WithMaxSteps(ctx, left+min(taken, math.MaxInt64-left))
	}
	return ctx
}

func (in *interpreter) main(ctx context.Context) error {
	f := in.flags
	if f.version || f.interactive {
		in.show(banner())
	}
	if err := in.defineArg(); err != nil {
		return err
	}
	if err := in.runInit(ctx); err != nil {
		return err
	}
	if err := in.performActions(ctx); err != nil {
		return err
	}
	if len(in.script) > 0 {
		if err := in.runScript(ctx); err != nil {
			return err
		}
	}
	switch {
	case f.interactive:
		return in.repl(ctx)
	case len(in.script) > 0 || f.version || slices.ContainsFunc(f.actions, func(a action) bool { return a.flag == 'e' }):
		return nil
	case term.IsTerminal(int(os.Stdin.Fd())):
		if f.save.isSet {
			return errNoSavedREPL
		}
		in.show(banner())
		return in.repl(ctx)
	}
	return in.runFile(ctx, "")
}

// defineArg puts the script at 0, or the interpreter if there is none. "tenure run" is one item.
func (in *interpreter) defineArg() error {
	words := withoutWatchingFlags(os.Args, len(in.script))
	if i := slices.Index(words[1:], "run") + 1; i > 0 {
		words = slices.Delete(words, i, i+1)
		words[0] += " run"
	}
	if in.flags.sandbox {
		words[0] = "tenure run" // its path is the host's
	}
	zero := 0
	if len(in.script) > 0 {
		zero = len(words) - len(in.script)
	}
	arg, err := in.state.NewTable()
	for i := 0; i < len(words) && err == nil; i++ {
		err = arg.Set(lua.Int(int64(i-zero)), lua.String(words[i]))
	}
	if err != nil {
		return err
	}
	return in.state.SetGlobal("arg", arg)
}

func (in *interpreter) runInit(ctx context.Context) error {
	if in.flags.ignoreEnvironment || in.flags.sandbox {
		return nil
	}
	for _, name := range []string{"LUA_INIT_5_4", "LUA_INIT"} {
		init, isSet := os.LookupEnv(name)
		if path, isFile := strings.CutPrefix(init, "@"); isFile {
			return in.runFile(ctx, path)
		} else if isSet {
			return in.runString(ctx, "="+name, init)
		}
	}
	return nil
}

func (in *interpreter) performActions(ctx context.Context) error {
	for _, a := range in.flags.actions {
		if err := in.perform(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

const commandLine = "=(command line)"

// perform leaves to a chunk what has to wait until the run is resumed.
func (in *interpreter) perform(ctx context.Context, a action) error {
	switch {
	case a.flag == 'e':
		return in.runString(ctx, commandLine, a.argument)
	case a.flag == 'l':
		return in.require(ctx, a.argument)
	case in.pausedBy != nil:
		return in.runString(ctx, commandLine, `warn(... and "@on" or "@off")`, lua.Bool(a.argument == "true"))
	}
	return in.state.SetWarnings(a.argument == "true")
}

func (in *interpreter) require(ctx context.Context, argument string) error {
	global, module, isNamed := strings.Cut(argument, "=")
	if !isNamed {
		module = argument
		global, _, _ = strings.Cut(argument, "-") // what follows is a version
	}
	if !in.isInCall { // so that it can pause
		return in.runString(ctx, commandLine, `local global, module = ... _ENV[global] = require(module)`, lua.String(global), lua.String(module))
	}
	require, err := in.state.Global("require")
	if err != nil {
		return err
	}
	results, err := in.call(require, lua.String(module))
	if err != nil {
		return err
	}
	return in.state.SetGlobal(global, append(results, lua.Nil())[0])
}

func (in *interpreter) runString(ctx context.Context, name, source string, args ...lua.Value) error {
	function, err := in.state.LoadString(ctx, name, source)
	if err == nil {
		err = in.callChunk(function, len(in.script) == 0, args...)
	}
	return err
}

func (in *interpreter) runFile(ctx context.Context, path string) error {
	function, err := in.state.LoadFile(ctx, path)
	if err == nil {
		err = in.callChunk(function, len(in.script) == 0)
	}
	return err
}

func (in *interpreter) runScript(ctx context.Context) error {
	path := in.script[0]
	if path == "" {
		return errors.New("cannot open a script with an empty name")
	} else if path == "-" && !in.afterDashes {
		path = ""
	}
	function, err := in.state.LoadFile(ctx, path)
	if err != nil {
		return err
	}
	args, err := in.scriptArguments()
	if err == nil {
		err = in.callChunk(function, true, args...)
	}
	return err
}

// scriptArguments reads arg, which the code that has run so far may have changed.
func (in *interpreter) scriptArguments() ([]lua.Value, error) {
	arg, err := in.state.Global("arg")
	if err != nil {
		return nil, err
	} else if arg.Type() != lua.TypeTable {
		return nil, errors.New("'arg' is not a table")
	}
	n, err := arg.Len()
	if n > maxScriptArguments {
		return nil, errors.New("too many arguments to script")
	}
	args := make([]lua.Value, n)
	for i := 0; i < n && err == nil; i++ {
		args[i], err = arg.Get(lua.Int(int64(i + 1)))
	}
	return args, err
}

const maxScriptArguments = 1_000_000

// call calls a function that Ctrl-C can stop.
func (in *interpreter) call(function lua.Value, args ...lua.Value) ([]lua.Value, error) {
	return in.callMain(function, nil, args...)
}

// callChunk gives a trace its last snapshot if the chunk may be the last to run.
func (in *interpreter) callChunk(function lua.Value, mayBeLast bool, args ...lua.Value) (err error) {
	switch {
	case !in.isInCall:
		var task *lua.Task
		if task, err = in.state.StartMain(function, args...); err == nil {
			err = in.runTask(task, mayBeLast)
		}
	case mayBeLast:
		_, err = in.callMain(function, in.tracer.atEnd(), args...)
	default:
		_, err = in.call(function, args...)
	}
	return err
}

func (in *interpreter) beginProfiles() error {
	if err := in.tracer.begin(); err != nil {
		return err
	}
	return in.cpu.begin(in.state.Heap())
}

func (in *interpreter) callMain(function lua.Value, atEnd func(), args ...lua.Value) ([]lua.Value, error) {
	if err := in.beginProfiles(); err != nil {
		return nil, err
	}
	defer in.stopper.endCall()
	return in.state.CallMain(in.stopper.beginCall(), function, atEnd, args...)
}
