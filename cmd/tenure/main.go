// Tenure runs Lua programs on a generational heap with a hard memory limit.
// See docs/command.md, or "tenure help".
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/runner"
	"github.com/tenure/tenure/cmd/tenure/internal/tools"
)

func main() {
	root := &cobra.Command{
		Use:           "tenure",
		Short:         "Run Lua 5.4 on a generational heap with a hard memory limit",
		Version:       cli.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(cli.WithUsage)
	root.AddCommand(runner.Commands()...)
	root.AddCommand(tools.Commands()...)

	command, err := root.ExecuteC()
	if status, ok := errors.AsType[cli.ExitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		cli.Complain(err)
		if command == root {
			fmt.Fprintln(os.Stderr, "To run Lua, write 'tenure run [flags] script.lua'. 'tenure help' lists the other commands.")
		}
		os.Exit(1)
	}
}
