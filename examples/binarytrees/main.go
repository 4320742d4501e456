// Binarytrees builds and walks many binary trees on the raw tier, and prints how many nodes it met.
//
//	binarytrees [-max-heap SIZE] [-pauses FILE] N
//
// It builds a stretch tree of depth N+1; a long-lived tree of depth N; and then, for each depth
// d = 4, 8 ... up to N, 2^(N-d+4) trees.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/docker/go-units"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

const (
	maxDepth = 30
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "binarytrees:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	var config tenure.Config
	flags := flag.NewFlagSet("binarytrees", flag.ContinueOnError)
	flags.Func("max-heap", "the heap's limit, a `size` such as 192M", func(text string) error {
		n, err := units.RAMInBytes(text)
		config.Limit = stats.Bytes(n)
		return err
	})
	pauseFile := flags.String("pauses", "", "write each pause, in nanoseconds, to this `file`")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	depth, err := strconv.Atoi(flags.Arg(0))
	if flags.NArg() != 1 || err != nil || depth < 0 || depth > maxDepth {
		return fmt.Errorf("want one depth, from 0 to %d, after the flags", maxDepth)
	}

	var pauses []byte
	nodes, err := countOnNewHeap(config, depth, func(e stats.Event) {
		pauses = append(strconv.AppendInt(pauses, e.Total.Nanoseconds(), 10), '\n')
	})
	if err == nil && *pauseFile != "" {
		err = os.WriteFile(*pauseFile, pauses, 0o666)
	}
	if err == nil {
		_, err = fmt.Fprintln(out, nodes)
	}
	return err
}

func countOnNewHeap(config tenure.Config, depth int, collected func(stats.Event)) (nodes int, err error) {
	heap, err := tenure.New(config)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, heap.Close()) }()
	if _, err := heap.Subscribe(collected); err != nil {
		return 0, err
	}
	thread, err := raw.NewThread(heap, "trees")
	if err != nil {
		return 0, err
	}
	if err := thread.Unpark(); err != nil {
		return 0, err
	}
	defer thread.Park()
	f := forest{thread: thread}
	return f.countAll(depth), f.err
}
