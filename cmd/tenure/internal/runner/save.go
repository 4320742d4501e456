package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/lua"
)

// statusSaved is EX_TEMPFAIL of sysexits.h.
const statusSaved cli.ExitStatus = 75

// A script cannot pause in a library function or its callback. It has this long to leave one, before the
// run ends as it would without --save.
const (
	graceTime            = 5 * time.Second
	graceSteps lua.Steps = 1e9
)

// withGrace gives the budget for a limit of so many steps, where zero is none.
func (f *runFlags) withGrace(limit lua.Steps) lua.Steps {
	if f.save.isSet && limit > 0 {
		return limit + min(graceSteps, math.MaxInt64-limit)
	}
	return limit
}

// notSaved is the end of a run that had no chance to pause.
func notSaved(reason error) error {
	return fmt.Errorf("%w; not saved, as the script stayed in a library function or its callback", reason)
}

func (f *runFlags) validateSave(what invocation, outputs []string) error {
	switch {
	case !f.save.isSet:
		return nil
	case f.save.path == outfile.StandardOutput || f.save.path == "":
		return errors.New("--save: name a file, since standard output is the script's")
	case f.interactive:
		return errNoSavedREPL
	case !what.isSaved:
		outputs = append(outputs, what.file()...)
	}
	return outfile.Check("--save", f.save.path, outputs...)
}

var errNoSavedREPL = errors.New("--save cannot save the REPL: name a script")

// pathFlag tells an empty name, as from a variable that is not set, from none.
type pathFlag struct {
	path  string
	isSet bool
}

func (f *pathFlag) Type() string   { return "string" }
func (f *pathFlag) String() string { return f.path }

func (f *pathFlag) Set(path string) error {
	*f = pathFlag{path, true}
	return nil
}

// runTask runs a chunk to its end, or until the run is to be saved. From then on it leaves each as it is.
func (in *interpreter) runTask(task *lua.Task, mayBeLast bool) error {
	if in.pausedBy != nil {
		return nil
	} else if err := in.beginProfiles(); err != nil {
		return err
	}
	if mayBeLast {
		task.OnEnd(in.tracer.atEnd())
	}
	var slice lua.Steps
	if in.flags.save.isSet {
		slice = in.stepsLeft()
	}
	defer in.stopper.endCall()
	_, status, err := task.Run(in.withBudget(in.stopper.beginTask(task), task.Steps()), slice)
	switch {
	case errors.Is(err, lua.ErrStepLimit) && in.flags.save.isSet:
		return notSaved(err)
	case status == lua.TaskSuspended:
		return errors.New("the script waits for an answer from the Go program that saved it")
	case status == lua.TaskPaused && err == nil:
		in.pausedBy = in.stopper.pauseReason()
	}
	return err
}

// save ends a run that has paused.
func (in *interpreter) save() cli.ExitStatus {
	path := in.flags.save.path
	err := outfile.Write(path, func(w io.Writer) error { return in.state.Save(context.Background(), w) })
	if err != nil {
		cli.Say("tenure: %v; not saved: %s\n", in.pausedBy, describe(err))
		return 1
	}
	cli.Say("tenure: %v; saved in %s (go on with 'tenure resume')\n", in.pausedBy, path)
	return statusSaved
}
