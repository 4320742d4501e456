// Package cli is what the runner and the tools share: exit statuses, diagnostics, flags and signals.
package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// ExitStatus ends the command with a status. Whatever there was to say has been said.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// WithUsage adds the usage of a subcommand to an error in its arguments.
func WithUsage(c *cobra.Command, err error) error {
	if !c.HasParent() {
		return err
	}
	return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for the flags", err, c.UseLine(), c.CommandPath())
}

// Version is that of the module.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
