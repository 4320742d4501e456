package outfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
)

// drafts are the files that are being written in place of others.
var drafts = struct {
	sync.Mutex
	open map[*os.File]struct{}
}{open: map[*os.File]struct{}{}}

// newDraft creates the file that will take the place of path, with the same permissions.
func newDraft(path string) (*os.File, error) {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil && old.Mode()&0o222 == 0 { // a rename would not ask
		return nil, errors.New("the file is read-only")
	}
	drafts.Lock()
	defer drafts.Unlock()
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".tenure-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if drafts.open[draft] = struct{}{}; old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return draft, nil
}

// discard does nothing to a draft that has taken its place.
func discard(draft *os.File) {
	drafts.Lock()
	defer drafts.Unlock()
	remove(draft)
	delete(drafts.open, draft)
}

func remove(draft *os.File) {
	_ = draft.Close()
	_ = os.Remove(draft.Name())
}

// EndDrafting removes the drafts of a process that is about to end. Whoever was writing one then
// waits for ever in discard, and so reports no error.
func EndDrafting() {
	drafts.Lock()
	for draft := range drafts.open {
		remove(draft)
	}
}

// GuardDraftsOf keeps any signal that can be caught from leaving a draft of path behind.
func GuardDraftsOf(path string) {
	if _, isReplaced := replacedFile(path); isReplaced {
		cli.SurviveBrokenPipes() // a warning that nobody reads is no reason to stop
		DieCleanlyOf(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT)
	}
}

// DieCleanlyOf lets signals do what they would, once the drafts are gone.
func DieCleanlyOf(fatal ...os.Signal) {
	signals := make(chan os.Signal, 1)
	cli.NotifyUnlessIgnored(signals, fatal...)
	go func() {
		sig := <-signals
		EndDrafting()
		signal.Reset(sig)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
			time.Sleep(time.Second) // for it to arrive
		}
		os.Exit(int(cli.Terminated{Signal: sig.(syscall.Signal)}.Status()))
	}()
}
