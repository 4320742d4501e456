// Tenure runs Lua programs on a generational heap with a hard memory limit.
// See docs/command.md, or "tenure help".
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// exitStatus ends the command with a status. Whatever there was to say has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	root := &cobra.Command{
		Use:           "tenure",
		Short:         "Run Lua 5.4 on a generational heap with a hard memory limit",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for the flags", err, c.UseLine(), c.CommandPath())
	})
	root.AddCommand(runCommand(), sitesCommand(), printCommand(), exportCommand(), analyzeCommand(), diffCommand(), reportCommand())

	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		complain(err)
		os.Exit(1)
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
