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
	root.SetFlagErrorFunc(withUsage)
	root.AddCommand(runCommand(), sitesCommand(), printCommand(), exportCommand(), analyzeCommand(), diffCommand(), reportCommand())

	command, err := root.ExecuteC()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		complain(err)
		if command == root {
			fmt.Fprintln(os.Stderr, "To run Lua, write 'tenure run [flags] script.lua'. 'tenure help' lists the other commands.")
		}
		os.Exit(1)
	}
}

func withUsage(c *cobra.Command, err error) error {
	if !c.HasParent() {
		return err
	}
	return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for the flags", err, c.UseLine(), c.CommandPath())
}

// needsFiles wants at least one argument, and no more than most.
func needsFiles(most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return withUsage(c, errors.New("name the file to read"))
		case len(args) > most:
			return withUsage(c, fmt.Errorf("%q is one file too many", args[most]))
		}
		return nil
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
