// Package runner is the command that runs Lua.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/physical"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/machine"
	"github.com/tenure/tenure/stats"
)

// Commands gives "tenure run" and "tenure resume".
func Commands() []*cobra.Command { return []*cobra.Command{runCommand(), resumeCommand()} }

func runCommand() *cobra.Command {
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
	c.Flags().SetInterspersed(false)
	f.addTo(c.Flags())
	return c
}

func (f *runFlags) newState(what invocation, onOutputError func(error)) (*lua.State, error) {
	config, err := heapConfig(stats.Bytes(f.maxHeap), stats.Bytes(f.nursery))
	if err != nil {
		return nil, err
	}
	if config.Limit == 0 {
		config.Limit = min(defaultLimit(machine.MemoryLimit(), physical.Memory()), config.Ceiling)
	}
	config.StressEvery, config.Verify = int(f.gcStress), f.gcStress > 0
	options := lua.Options{
		Heap: config, MaxSteps: f.withGrace(lua.Steps(f.maxSteps)), Compat: f.compat, IgnoreEnvironment: f.ignoreEnvironment,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, OnOutputError: onOutputError,
	}
	if !f.sandbox {
		options.Grants = lua.GrantAll
	}
	if config.Limit != 0 {
		keepGoMemorySmall(&options)
	}
	if what.isSaved {
		return restore(what.script[0], options)
	}
	return lua.New(options)
}

func (f *runFlags) run(what invocation) error {
	if err := f.validate(what); err != nil {
		return err
	}
	stopper := newStopper()
	state, err := f.newState(what, stopper.onOutputError)
	if err != nil {
		return err
	}
	recorder, err := newRecorder(state, f)
	if err != nil {
		return err
	}
	ctx := stopper.run
	cli.Diagnostics = outfile.NewOutlet(ctx, os.Stderr, stopper.onOutputError)
	stopper.watch(state, f.timeout, f.save.isSet)
	tracer := f.trace.newTracer(ctx, state.Heap(), what.script)
	stopServing, err := tracer.serve(f.trace.http)
	if err != nil {
		return err
	}
	defer stopServing()
	in := &interpreter{
		flags: f, invocation: what, state: state, stopper: stopper, tracer: tracer, cpu: cpuProfiler{path: f.cpuProfile},
		firstSteps: state.Steps(),
		console:    outfile.NewOutlet(ctx, os.Stdout, stopper.onOutputError),
	}
	status, finalizes := conclude(stopper.supervise(func() error { return in.run(ctx) }))
	if in.pausedBy != nil && status == 0 {
		status, finalizes = in.save(), false
	}
	recorder.sampleRoom()
	tracer.finish(f.interactive)

	if status == 0 && finalizes && ctx.Err() != nil { // too late for the script, but not for its finalizers
		status, finalizes = conclude(context.Cause(ctx))
	}
	wasStopped := ctx.Err() != nil
	if err := stopper.supervise(func() error { return state.Close(in.closingContext(ctx, finalizes)) }); err != nil {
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
func (in *interpreter) closingContext(ctx context.Context, finalizes bool) context.Context {
	if !finalizes {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		return ctx
	}
	return in.withBudget(ctx, 0)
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
