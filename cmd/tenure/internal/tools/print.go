package tools

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/trace"
)

type printFlags struct {
	json   bool
	kinds  []string
	object string
}

func printCommand() *cobra.Command {
	var f printFlags
	c := &cobra.Command{
		Use:                   "print [flags] FILE",
		Short:                 "Print the records of a trace",
		Long:                  "Print the records of a trace, one a line. The kinds are:\n" + kindNames() + ".",
		Example:               "  tenure print --kind collection,refusal app.trace\n  tenure print --json --object 0x1f40 app.trace",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(1),
		RunE:                  func(_ *cobra.Command, args []string) error { return f.run(args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.json, "json", false, "write JSON lines")
	flags.StringSliceVar(&f.kinds, "kind", nil, "print only these `KINDS` of record")
	flags.StringVar(&f.object, "object", "", "print the history of the object that had this `ID`, or of each in turn")
	return c
}

func kindNames() string {
	var names []string
	for _, kind := range trace.Kinds() {
		names = append(names, kind.String())
	}
	return strings.Join(names, ", ")
}

func (f *printFlags) wantedKinds() (wanted []trace.Kind, err error) {
	all := trace.Kinds()
	for _, name := range f.kinds {
		i := slices.IndexFunc(all, func(kind trace.Kind) bool { return strings.EqualFold(kind.String(), strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("--kind: there is no kind %q: there are %s", name, kindNames())
		}
		wanted = append(wanted, all[i])
	}
	return wanted, nil
}

func (f *printFlags) run(path string) error {
	kinds, err := f.wantedKinds()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	concerns := func(trace.Record) bool { return true }
	if f.object != "" {
		if concerns, err = f.history(file); err != nil {
			return err
		}
	}
	out, lines := bufio.NewWriterSize(os.Stdout, 64<<10), export.Lines{JSON: f.json}
	err = copyTrace(file, trace.SinkFunc(func(r trace.Record) error {
		if err := lines.Definitions.Write(r); err != nil || !concerns(r) || kinds != nil && !slices.Contains(kinds, r.Kind()) {
			return err
		}
		_, err := out.Write(lines.Append(out.AvailableBuffer(), r))
		return err
	}))
	if flushErr := out.Flush(); flushErr != nil {
		return flushErr
	}
	return warnIfCut(err)
}

// history reads the file once to find the objects, since an id may be one that they get late in life.
func (f *printFlags) history(file *os.File) (concerns func(trace.Record) bool, err error) {
	id, err := strconv.ParseUint(f.object, 0, 64)
	if err != nil {
		return nil, fmt.Errorf("--object: %q is no id: write one as print shows it, such as 0x1f40", f.object)
	}
	history := export.NewHistory(trace.ObjectID(id))
	if err := copyTrace(file, history); err != nil && !errors.Is(err, trace.ErrCut) {
		return nil, err
	}
	if !history.Found() {
		return nil, fmt.Errorf("%s: no object has the id %v", file.Name(), trace.ObjectID(id))
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("--object reads the file twice: %w", err)
	}
	return history.Filter(), nil
}
