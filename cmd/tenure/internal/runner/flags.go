package runner

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
)

// runFlags are those of run and of resume.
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
	save            pathFlag
}

func (f *runFlags) addTo(flags *pflag.FlagSet) {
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
	flags.Var(&f.save, "save", "at the step limit, the timeout or SIGTERM, save the script in `FILE` and exit with status 75")
	flags.BoolVar(&f.compat, "compat", false, "run scripts written for Lua 5.1 and gopher-lua")
}

func (f *runFlags) validate(what invocation) error {
	if f.timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	if err := f.trace.validate(what.file()); err != nil {
		return err
	}
	if f.cpuProfile == outfile.StandardOutput {
		return errors.New("--cpuprofile: name a file, since standard output is the script's")
	}
	outputs := []string{f.trace.file}
	for _, o := range []struct{ flag, path string }{{"--cpuprofile", f.cpuProfile}, {"--stats-json", f.statsJSON}} {
		if o.path == "" {
			continue
		} else if err := outfile.Check(o.flag, o.path, slices.Concat(outputs, what.file())...); err != nil {
			return err
		}
		outputs = append(outputs, o.path)
	}
	return f.validateSave(what, outputs)
}
