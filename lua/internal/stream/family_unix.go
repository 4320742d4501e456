//go:build unix

package stream

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"
)

// family finds what descends from some shells. A process group of their own would do that, but would
// put them in the background: they could not read the terminal, and neither Ctrl-C nor a supervisor's
// signal to our group would reach them. So it follows parents, and knows an orphan by a variable in its
// environment. An orphan in another session is a daemon, and is left alone.
type family struct{ mark string }

// listing is a process in the system's table.
type listing struct{ pid, parent int }

func newFamily() *family { return &family{"TENURE_JOB_" + rand.Text() + "=1"} }

func (f *family) start(cmd *exec.Cmd) error {
	cmd.Env = append(cmd.Env, f.mark)
	return cmd.Start()
}

// kill first stops every member, so that none can start another or lose its parent.
func (f *family) kill(shells []*os.Process) {
	// A signal fails for a process that has gone, or that is another user's.
	members := map[int]bool{}
	for _, shell := range shells {
		members[shell.Pid] = shell.Signal(unix.SIGSTOP) == nil
	}
	for grew := true; grew; {
		grew = false
		for _, p := range listProcesses() {
			if _, isKnown := members[p.pid]; !isKnown && (members[p.parent] || f.isMarked(p.pid)) {
				members[p.pid] = unix.Kill(p.pid, unix.SIGSTOP) == nil
				grew = grew || members[p.pid]
			}
		}
	}
	for pid, isStopped := range members {
		if isStopped {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}

func (f *family) isMarked(pid int) bool {
	ours, _ := unix.Getsid(0)
	theirs, err := unix.Getsid(pid)
	return err == nil && theirs == ours && slices.Contains(environmentOf(pid), f.mark)
}
