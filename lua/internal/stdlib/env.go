// Package stdlib is Lua's standard library.
//
// Every function is a vm.Builtin, and what a state was granted shows only in which functions it
// has, so a copy of a heap is a copy of its libraries. The little that must be in Go is in an Env.
//
// The rule of package vm holds throughout: a bare value or lent bytes do not outlive a call that may
// collect. So functions keep values in their slots, and read them again after such a call.
package stdlib

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/tenure/tenure/lua/internal/cformat"
	"github.com/tenure/tenure/lua/internal/pattern"
	"github.com/tenure/tenure/lua/internal/random"
	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Env is the Go side of one state's libraries. Its zero value is ready for Install.
type Env struct {
	// The standard streams. A nil Stdin is empty, and a nil writer discards. Each is looked up at
	// its first use after Install or Close.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Context gives the context that ends child processes. Nil means that none does.
	Context func() context.Context
	// Watch says whether the call under way should stop waiting. If it says more than Pause, the state's
	// OnInterrupt must raise an error or abort. Nil never does.
	Watch stream.Watch
	// OnOutputError, if set, is told of each failure to write to Stdout or Stderr.
	OnOutputError func(error)
	// Modules, if set, is searched by require, for NAME.lua and NAME/init.lua.
	Modules fs.FS
	// Exit is os.exit. It must Abort. Without it, os.exit aborts with an *ExitError.
	Exit func(s *vm.State, code int, close bool)
	// AroundRelief, if set, is as the state's, which the libraries take.
	AroundRelief func(s *vm.State, run func())
	// RewordLoadError, if set, gives the error for a chunk that does not load. Its text is lent.
	RewordLoadError func(err error, text, name string) error
	// Owner is for the embedder.
	Owner any
	// Warnings says whether warnings are written to Stderr. Scripts change it with "@on" and "@off".
	Warnings bool

	scratch     *scratch
	generator   random.Generator // all zero until it is seeded
	standard    [standardCount]*file
	files       []*file                         // the others that are open
	jobs        map[<-chan struct{}]*stream.Job // by the Done channel of their context
	ownWatch    stream.Watch                    // takes the place of Watch while no script runs
	stopWatch   stream.Watch                    // stop, which would otherwise be allocated for each file
	clockStart  time.Time
	midWarning  bool
	mayPause    bool        // the wait under way is one that its function can restart
	systemCalls uint64      // made so far
	stepCredit  stats.Bytes // what collectgarbage("step") has done of an incremental cycle
}

// scratch is work space that only some scripts need.
type scratch struct {
	matcher pattern.Matcher
	text    [cformat.MaxItemSize]byte // good until Lua code next runs
}

func scratchOf(s *vm.State) *scratch {
	e := EnvOf(s)
	if e.scratch == nil {
		e.scratch = newScratch(s)
	}
	return e.scratch
}

func newScratch(s *vm.State) *scratch {
	return &scratch{matcher: pattern.Matcher{Burn: func(steps int) error {
		s.Burn(steps)
		return nil
	}}}
}

// aroundRelief keeps finalizers out of the work space of the function whose allocation runs them.
func aroundRelief(s *vm.State, run func()) {
	e := EnvOf(s)
	defer func(outer *scratch) { e.scratch = outer }(e.scratch)
	if e.scratch = nil; e.AroundRelief != nil {
		e.AroundRelief(s, run)
	} else {
		run()
	}
}

// Install makes env the Go side of a new or a restored state, which may be parked.
func Install(s *vm.State, env *Env) {
	s.Host, s.Hook, s.AroundRelief, env.scratch = env, pushHook, aroundRelief, nil
	s.Warn = func(piece []byte, more bool) { warnOf(s, piece, more) }
}

// EnvOf gives what was installed.
func EnvOf(s *vm.State) *Env { return s.Host.(*Env) }

// stop is the Watch of all the Env's files and processes.
func (e *Env) stop() stream.Stop {
	switch {
	case e.ownWatch != nil:
		return e.ownWatch()
	case e.Watch != nil:
		if stop := e.Watch(); stop != stream.Pause || e.mayPause {
			return stop
		}
	}
	return stream.Proceed
}

// watching runs body with another Watch.
func (e *Env) watching(watch stream.Watch, body func()) {
	outer := e.ownWatch
	e.ownWatch = watch
	defer func() { e.ownWatch = outer }()
	body()
}

func neverStop() stream.Stop { return stream.Proceed }

// MustFlush reports whether Flush has anything to write.
func (e *Env) MustFlush() bool {
	out, errs := e.standard[stdout], e.standard[stderr]
	return out != nil && out.stream.HasPending() || errs != nil && errs.stream.HasPending()
}

// Flush writes what is buffered for Stdout and Stderr at the end of a call, when there is no script
// left to interrupt. It does not touch the state.
func (e *Env) Flush() (err error) {
	for {
		if err = e.flushStandard(); !errors.Is(err, stream.ErrStopped) || e.stop() == stream.Cancel {
			return err
		}
	}
}

func (e *Env) flushStandard() (err error) {
	for _, f := range e.standard[stdout:] {
		if f != nil {
			err = errors.Join(err, f.stream.Flush())
		}
	}
	return err
}

// flushAll flushes every file, and tells only whether it was stopped: any other error is that file's.
func (e *Env) flushAll() error {
	err := e.flushStandard()
	for _, f := range e.files {
		err = errors.Join(err, f.stream.Flush())
	}
	if errors.Is(err, stream.ErrStopped) {
		return stream.ErrStopped
	}
	return nil
}

// Close flushes, and closes every file that is still open. It waits for no file once ctx has ended. A
// context that has ended already only asks for no finalizers, so the processes of io.popen are then
// left to the contexts that they were started under. It does not touch the state.
func (e *Env) Close(ctx context.Context) (err error) {
	if e.files == nil && e.standard == [standardCount]*file{} {
		return nil
	}
	watch := func() stream.Stop {
		if ctx.Err() != nil {
			return stream.Cancel
		}
		return stream.Proceed
	}
	processWatch := watch
	if ctx.Err() != nil {
		processWatch = neverStop
	}
	e.watching(watch, func() { err = e.flushStandard() })
	for _, job := range e.jobs {
		if job.HasExpired() && !job.IsEmpty() {
			e.watching(neverStop, job.End)
		}
	}
	for _, f := range e.files {
		fileWatch := watch
		if f.stream.IsProcess() {
			fileWatch = processWatch
		}
		e.watching(fileWatch, func() { err = errors.Join(err, f.closeForGood()) })
	}
	e.files, e.standard, e.jobs = nil, [standardCount]*file{}, nil
	return err
}

// CloneHost gives a clone's Go value for that of a userdata in a template, if it is one of this
// package's.
func CloneHost(v any) (clone any, known bool, err error) {
	switch v := v.(type) {
	case standardStream, proxy:
		return v, true, nil
	case *file:
		if v.stream != nil {
			return nil, true, errors.New("an open file cannot be cloned")
		}
		return &file{}, true, nil
	}
	return nil, false, nil
}
