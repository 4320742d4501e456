// Package tools has the commands that read a trace or a JVM heap dump.
package tools

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
)

// Commands gives them all.
func Commands() []*cobra.Command {
	return []*cobra.Command{sitesCommand(), printCommand(), exportCommand(), analyzeCommand(), diffCommand(), reportCommand()}
}

// needsFiles wants at least one argument, and no more than most.
func needsFiles(most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return cli.WithUsage(c, errors.New("name the file to read"))
		case len(args) > most:
			return cli.WithUsage(c, fmt.Errorf("%q is one file too many", args[most]))
		}
		return nil
	}
}
