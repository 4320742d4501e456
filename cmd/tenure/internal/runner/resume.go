package runner

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/lua"
)

func resumeCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "resume [flags] FILE",
		Short: "Go on with a script that run --save has saved",
		Long: `Go on with a script that --save has saved. The file holds no flag but --compat: give the limits
and --sandbox again. --max-steps and --timeout count from now, and -e and -l run first.`,
		Example:               "  tenure run --timeout 1m --save job.state job.lua\n  tenure resume --timeout 1m --save job.state job.state",
		DisableFlagsInUseLine: true,
		Args: func(c *cobra.Command, args []string) error {
			if len(args) != 1 {
				return cli.WithUsage(c, errors.New("name the one file that --save wrote"))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			return reported(f.run(invocation{script: args, isSaved: true}))
		},
	}
	f.addTo(c.Flags())
	return c
}

func restore(path string, options lua.Options) (*lua.State, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	state, err := lua.Restore(context.Background(), file, options)
	if err != nil {
		return nil, fmt.Errorf("cannot resume %s: %w", path, err)
	}
	return state, nil
}

// resume is run for a state that was saved.
func (in *interpreter) resume(ctx context.Context) error {
	tasks, err := in.state.Tasks()
	if err != nil {
		return err
	} else if len(tasks) == 0 && len(in.flags.actions) == 0 && !in.flags.interactive {
		return fmt.Errorf("%s holds no paused script (look at its globals with -e or -i)", in.script[0])
	}
	if in.flags.version || in.flags.interactive {
		in.show(banner())
	}
	if len(in.flags.actions) > 0 { // a call takes memory, which a state that was saved at its limit lacks
		err = in.withinCall(ctx, in.performActions)
	}
	for i := 0; i < len(tasks) && err == nil; i++ {
		err = in.runTask(tasks[i], i == len(tasks)-1)
	}
	if err == nil && in.flags.interactive {
		return in.withinCall(ctx, in.repl)
	}
	return err
}
