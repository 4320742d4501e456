package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// traceFlags are the flags of run that watch the heap.
type traceFlags struct {
	file   string
	sample sampleFlag
	ring   cli.SizeFlag

	explain bool
	http    addressFlag
}

// watchingFlags says, for each flag that only watches, whether it takes a value.
var watchingFlags = map[string]bool{
	"--cpuprofile": true, "--trace": true, "--sample": true, "--ring": true, "--explain": false, "--http": true,
}

// withoutWatchingFlags keeps them out of arg, where a script would see them, and their bytes would
// move the point at which it meets its limit.
func withoutWatchingFlags(words []string, script int) []string {
	var kept []string
	flags := words[:len(words)-script]
	for i := 0; i < len(flags); i++ {
		name, _, hasValue := strings.Cut(flags[i], "=")
		if takesValue, watches := watchingFlags[name]; !watches {
			kept = append(kept, flags[i])
		} else if takesValue && !hasValue {
			i++
		}
	}
	return append(kept, words[len(flags):]...)
}

type sampleFlag struct {
	exact    bool
	interval cli.SizeFlag
}

func (f *sampleFlag) Type() string   { return "exact|SIZE" }
func (f *sampleFlag) String() string { return f.interval.String() }

func (f *sampleFlag) Set(text string) error {
	if *f = (sampleFlag{exact: strings.EqualFold(text, "exact")}); !f.exact && f.interval.Set(text) != nil {
		return errors.New("write exact, or a positive size such as 4K")
	}
	return nil
}

func (f *traceFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.explain, "explain", false, "say what held the memory when the limit struck, or at exit")
	flags.StringVar(&f.file, "trace", "", "record allocations, collections and snapshots in `FILE`")
	flags.Var(&f.sample, "sample", "track every object, or one about every SIZE bytes (default: 64K, or less under a small limit)")
	flags.Var(&f.ring, "ring", "keep only the latest SIZE bytes of events, and write them with each snapshot")
	flags.Var(&f.http, "http", "serve the heap's live page while the script runs, on the loopback address unless a host is given")
}

func (f *traceFlags) options() profile.Options {
	return profile.Options{Exact: f.sample.exact, Sample: stats.Bytes(f.sample.interval), Ring: stats.Bytes(f.ring)}
}

func (f *traceFlags) validate(script []string) error {
	switch {
	case f.file == "" && !f.explain && !f.http.isSet() && f.sample != sampleFlag{}:
		return errors.New("--sample needs --trace FILE, --explain or --http")
	case f.file == "" && f.ring != 0:
		return errors.New("--ring needs --trace FILE")
	case f.ring != 0 && stats.Bytes(f.ring) < trace.MinRing:
		return fmt.Errorf("--ring must be at least %v", trace.MinRing)
	case f.file == outfile.StandardOutput:
		return errors.New("--trace: name a file, since standard output is the script's")
	}
	if err := f.options().Validate(); err != nil {
		return fmt.Errorf("--sample: %s", strings.TrimPrefix(err.Error(), "profile: "))
	}
	if f.file == "" {
		return nil
	}
	return outfile.CheckName("--trace", f.file, script...)
}

// tracer profiles a run. It starts with the first call, so that a script which does not even load
// leaves an earlier trace as it was. A nil tracer does nothing.
type tracer struct {
	run     context.Context
	heap    *tenure.Heap
	path    string
	options profile.Options
	keeper  *analyser.Keeper // for --explain

	file    *os.File
	profile *profile.Profile
	ended   bool // a main chunk has had its snapshot
}

func (f *traceFlags) newTracer(run context.Context, heap *tenure.Heap, script []string) *tracer {
	if f.file == "" && !f.explain && !f.http.isSet() {
		return nil
	}
	t := &tracer{run: run, heap: heap, path: f.file, options: f.options()}
	if len(script) > 0 {
		t.options.Name = script[0]
	}
	if f.explain {
		t.keepSnapshots()
	}
	t.options.OnError = func(err error) { complain(fmt.Errorf("--trace: %w", err)) }
	return t
}

func (t *tracer) begin() (err error) {
	if t == nil || t.profile != nil {
		return nil
	}
	if t.path != "" {
		file, err := outfile.Abandonable(t.run, outfile.Patience, func() (*os.File, error) { // a named pipe waits for its reader
			return os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		})
		if err != nil {
			return fmt.Errorf("--trace: %w", err)
		}
		t.file, t.options.Trace = file, outfile.NewOutlet(t.run, file, nil)
	}
	t.profile, err = profile.Start(t.heap, t.options)
	return err
}

// atEnd gives what CallMain needs.
func (t *tracer) atEnd() func() {
	if t == nil {
		return nil
	}
	return func() {
		t.ended = true
		_ = t.profile.SnapshotAtExit() // OnError has reported it
	}
}

// finish ends the trace, before the state closes.
func (t *tracer) finish(interactive bool) {
	if t == nil || t.profile == nil {
		return
	}
	if interactive || !t.ended {
		t.atEnd()()
	}
	failed := t.profile.Stop() != nil // OnError has reported it
	if err := t.file.Close(); err != nil && t.file != nil && !failed {
		t.options.OnError(err)
	}
}
