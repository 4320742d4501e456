package stream

import (
	"errors"
	"io"
	"slices"
	"time"
)

// Stop says how much a caller wants its waits to end.
type Stop uint8

// The degrees of Stop.
const (
	Proceed Stop = iota
	// Pause ends only a wait for input that has lasted a glance, and that leaves no read under way.
	Pause
	// Interrupt ends a wait for input or for room. A process is still waited for: a terminal sends
	// Ctrl-C to it too, and it is for the process to say what that means.
	Interrupt
	// Cancel ends every wait.
	Cancel
)

// Watch is asked, on the goroutine that waits, whether to go on. It is a question and not a channel
// so that a call which never waits pays nothing for it.
type Watch func() Stop

// ErrStopped is a wait that its Watch ended. Nothing was lost, and the operation can be tried again.
var ErrStopped = errors.New("gave up waiting for a file or a process")

// glance is how often a wait asks its Watch, and so how long an operation has even when told to stop.
const glance = 20 * time.Millisecond

// await waits for done, or for a Stop of at least the given degree.
func (w Watch) await(done <-chan struct{}, least Stop) error {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return nil
		case <-ticker.C:
			if w() >= least {
				return ErrStopped
			}
		}
	}
}

// transfer is a read or a write on a goroutine of its own, which its caller can leave and come back to.
type transfer struct {
	done chan struct{}
	n    int
	err  error
}

var errGoexit = errors.New("the stream ended its goroutine")

func startTransfer(move func([]byte) (int, error), data []byte) *transfer {
	t := &transfer{done: make(chan struct{}), err: errGoexit}
	go func() {
		defer close(t.done)
		t.n, t.err = move(data)
	}()
	return t
}

// stoppableReader is for a reader that cannot be asked whether it has input. A read that was stopped
// goes on, and the next Read, which must have as much room as that one, gives its result.
type stoppableReader struct {
	source  io.Reader
	watch   Watch
	landing []byte
	read    *transfer
}

func (r *stoppableReader) Read(p []byte) (int, error) {
	if r.read == nil {
		r.landing = slices.Grow(r.landing[:0], len(p))[:len(p)]
		r.read = startTransfer(r.source.Read, r.landing)
	}
	if r.watch.await(r.read.done, Interrupt) != nil || r.watch() >= Interrupt {
		return 0, ErrStopped
	}
	read := r.read
	r.read = nil
	return copy(p, r.landing[:read.n]), read.err
}

// stoppableWriter is for a writer that may be used from another goroutine at any time. A write that
// was stopped goes on, so its bytes must stay where they are and start those of the next Write.
type stoppableWriter struct {
	target io.Writer
	watch  Watch
	sent   int // by writes that have finished since Write last did
	write  *transfer
}

func (w *stoppableWriter) Write(p []byte) (n int, err error) {
	for w.sent < len(p) && err == nil {
		if w.write == nil {
			w.write = startTransfer(w.target.Write, p[w.sent:])
		}
		if err := w.watch.await(w.write.done, Interrupt); err != nil {
			return 0, err
		}
		w.sent, err, w.write = w.sent+w.write.n, w.write.err, nil
	}
	n, w.sent = w.sent, 0
	return n, err
}
