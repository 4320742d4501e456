package main

import (
	"os"
	"os/signal"
	"syscall"
)

// terminated is a signal that ends the run.
type terminated struct{ signal syscall.Signal }

func (t terminated) Error() string      { return t.signal.String() }
func (t terminated) status() exitStatus { return 128 + exitStatus(t.signal) }

// errOutputClosed ends a run in silence, as SIGPIPE does other commands.
var errOutputClosed = terminated{syscall.SIGPIPE}

// notifyUnlessIgnored leaves out what the process was told to ignore, as by nohup.
func notifyUnlessIgnored(c chan<- os.Signal, signals ...os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// surviveBrokenPipes makes a write to a closed standard stream an error. Children would inherit
// signal.Ignore.
func surviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
