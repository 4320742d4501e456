package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// Terminated is a signal that ends the run.
type Terminated struct{ Signal syscall.Signal }

func (t Terminated) Error() string      { return t.Signal.String() }
func (t Terminated) Status() ExitStatus { return 128 + ExitStatus(t.Signal) }

// NotifyUnlessIgnored leaves out what the process was told to ignore, as by nohup.
func NotifyUnlessIgnored(c chan<- os.Signal, signals ...os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// SurviveBrokenPipes makes a write to a closed standard stream an error. Children would inherit
// signal.Ignore.
func SurviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
