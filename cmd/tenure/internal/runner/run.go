// Package runner is the command that runs Lua.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/machine"
	"github.com/tenure/tenure/stats"
)

type runFlags struct {
	actions                                 []action
	interactive, version, ignoreEnvironment bool

	maxHeap, nursery cli.SizeFlag
	gcStats, gcLog   bool
	statsJSON        string
	gcStress         cli.CountFlag
	trace            traceFlags
	cpuProfile       string

	sandbox, compat bool
	maxSteps        cli.CountFlag
	timeout         time.Duration
}

// Command gives "tenure run".
func Command() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run [flags] [script [args]]",
		Short: "Run a Lua script, or a REPL",
		Long: `Run a Lua 5.4 script. Flags come before the script; what follows it is its own.
A script of "-" is standard input. With no script, a terminal gets a REPL.`,
		Example:               "  tenure run --max-heap 64M --gc-stats script.lua\n  tenure run --sandbox --timeout 500ms -e 'print(2^10)'",
		DisableFlagsInUseLine: true,
		RunE: func(c *cobra.Command, args []string) error {
			return reported(f.run(invocation{script: args, afterDashes: c.ArgsLenAtDash() == 0}))
		},
	}
	flags := c.Flags()
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.VarP(actionFlag{'e', "CODE", &f.actions}, "execute", "e", "run this code")
	flags.VarP(actionFlag{'l', "[GLOBAL=]MODULE", &f.actions}, "require", "l", "require a module into a global")
	flags.BoolVarP(&f.interactive, "interactive", "i", false, "enter the REPL after the script")
	flags.BoolVarP(&f.version, "version", "v", false, "show the version")
	flags.BoolVarP(&f.ignoreEnvironment, "ignore-env", "E", false, "ignore LUA_INIT, LUA_PATH and LUA_CPATH")
	flags.VarPF(actionFlag{'W', "bool", &f.actions}, "warnings", "W", "turn warnings on").NoOptDefVal = "true"
	flags.Var(&f.maxHeap, "max-heap", "the limit on real memory, such as 64M (default: physical memory, or most of the container's)")
	flags.Var(&f.nursery, "nursery", "the nursery's largest size (default 4M)")
	flags.BoolVar(&f.gcStats, "gc-stats", false, "at exit, write room, pauses, cycles and dispatch statistics to stderr")
	flags.BoolVar(&f.gcLog, "gc-log", false, "write a line for each pause to stderr")
	flags.StringVar(&f.statsJSON, "stats-json", "", "at exit, write the statistics as JSON to `FILE`, or - for standard output")
	flags.Var(&f.gcStress, "gc-stress", "collect and verify the heap every `N` allocations")
	flags.StringVar(&f.cpuProfile, "cpuprofile", "", "at exit, write where the script spent processor time to `FILE`, for go tool pprof")
	f.trace.addTo(flags)
	flags.BoolVar(&f.sandbox, "sandbox", false, "withhold files, processes, the environment, os.exit, debug and binary chunks")
	flags.Var(&f.maxSteps, "max-steps", "stop after `N` steps")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop after this `TIME`, such as 500ms")
	flags.BoolVar(&f.compat, "compat", false, "run scripts written for Lua 5.1 and gopher-lua")
	return c
}

func (f *runFlags) validate(what invocation) error {
	if f.timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	script := what.script[:min(1, len(what.script))]
	if err := f.trace.validate(script); err != nil {
		return err
	}
	others := append([]string{f.trace.file}, script...)
	switch f.cpuProfile {
	case "":
	case outfile.StandardOutput:
		return errors.New("--cpuprofile: name a file, since standard output is the script's")
	default:
		if err := outfile.Check("--cpuprofile", f.cpuProfile, others...); err != nil {
			return err
		}
	}
	if f.statsJSON == "" {
		return nil
	}
	return outfile.Check("--stats-json", f.statsJSON, append(others, f.cpuProfile)...)
}

func (f *runFlags) newState(onOutputError func(error)) (*lua.State, error) {
	config, err := heapConfig(stats.Bytes(f.maxHeap), stats.Bytes(f.nursery))
	if err != nil {
		return nil, err
	}
	if config.Limit == 0 {
		config.Limit = min(defaultLimit(machine.MemoryLimit(), machine.PhysicalMemory()), config.Ceiling)
	}
	config.StressEvery, config.Verify = int(f.gcStress), f.gcStress > 0
	options := lua.Options{
		Heap: config, MaxSteps: lua.Steps(f.maxSteps), Compat: f.compat, IgnoreEnvironment: f.ignoreEnvironment,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, OnOutputError: onOutputError,
	}
	if !f.sandbox {
		options.Grants = lua.GrantAll
	}
	if config.Limit != 0 {
		keepGoMemorySmall(&options)
	}
	return lua.New(options)
}

func (f *runFlags) run(what invocation) error {
	if err := f.validate(what); err != nil {
		return err
	}
	stopper := newStopper()
	state, err := f.newState(stopper.onOutputError)
	if err != nil {
		return err
	}
	recorder, err := newRecorder(state, f)
	if err != nil {
		return err
	}
	ctx := stopper.run
	cli.Diagnostics = outfile.NewOutlet(ctx, os.Stderr, stopper.onOutputError)
	stopper.watch(state, f.timeout)
	tracer := f.trace.newTracer(ctx, state.Heap(), what.script)
	if err := tracer.serve(f.trace.http); err != nil {
		return err
	}
	in := &interpreter{
		flags: f, invocation: what, state: state, stopper: stopper, tracer: tracer, cpu: cpuProfiler{path: f.cpuProfile},
		console: outfile.NewOutlet(ctx, os.Stdout, stopper.onOutputError),
	}
	status, finalizes := conclude(stopper.supervise(func() error { return in.run(ctx) }))
	recorder.sampleRoom()
	tracer.finish(f.interactive)

	if status == 0 && finalizes && ctx.Err() != nil { // too late for the script, but not for its finalizers
		status, finalizes = conclude(context.Cause(ctx))
	}
	wasStopped := ctx.Err() != nil
	if err := stopper.supervise(func() error { return state.Close(f.closingContext(ctx, state, finalizes)) }); err != nil {
		if closeStatus, _ := conclude(err); !wasStopped || status == 0 {
			status = closeStatus
		}
	}
	profileErr := in.cpu.write(ctx)
	tracer.explain(stopper.untilNextSignal())
	if err := errors.Join(profileErr, recorder.write(ctx)); err != nil {
		failed, _ := conclude(err)
		status = cmp.Or(status, failed)
	}
	return status
}

// closingContext gives the finalizers what is left of the time and the steps, or else nothing.
func (f *runFlags) closingContext(ctx context.Context, state *lua.State, finalizes bool) context.Context {
	if !finalizes {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		return ctx
	}
	if f.maxSteps == 0 {
		return ctx
	}
	return lua.WithMaxSteps(ctx, max(lua.Steps(f.maxSteps)-state.Steps(), 1))
}

// conclude reports how a run ended, and says whether finalizers should still run.
func conclude(err error) (status cli.ExitStatus, finalizes bool) {
	if err == nil {
		return 0, true
	}
	if exit, ok := errors.AsType[*lua.ExitError](err); ok {
		return cli.ExitStatus(exit.Code), exit.Close
	}
	if errors.Is(err, errOutputClosed) || isBrokenPipe(err) {
		return errOutputClosed.Status(), false
	}
	complain(err)
	if signal, ok := errors.AsType[cli.Terminated](err); ok {
		return signal.Status(), false
	}
	return 1, !errors.Is(err, lua.ErrStepLimit)
}

func banner() string { return fmt.Sprintf("Lua 5.4  Tenure %s\n", cli.Version()) }
