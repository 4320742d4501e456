package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/tenure/tenure/lua"
)

const (
	workers      = 2
	maxWorkflows = 10_000
)

var (
	errConflict = errors.New("not now")
	errUnknown  = errors.New("there is no such workflow")
)

// engine gives each workflow that can run a slice of steps in turn.
type engine struct {
	store store
	chunk *lua.Chunk

	ready   chan *workflow // each is in it at most once, so a send never waits
	stop    context.CancelFunc
	working sync.WaitGroup

	mu        sync.Mutex // comes after a workflow's
	workflows map[string]*workflow
}

// openEngine goes on with the workflows that a store has. They keep the script that they started with.
func openEngine(s store, name, source string) (*engine, error) {
	chunk, err := lua.Compile(name, source)
	if err != nil {
		return nil, err
	}
	ids, err := s.unfinished()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	e := &engine{store: s, chunk: chunk, ready: make(chan *workflow, maxWorkflows), stop: stop, workflows: map[string]*workflow{}}
	for range workers {
		e.working.Go(func() { e.work(ctx) })
	}
	for _, id := range ids {
		if err := e.admit(id, func(w *workflow) error { return w.restore(s) }); err != nil {
			log.Printf("%s is left as it is: %v", id, err)
		}
	}
	return e, nil
}

func (e *engine) start(id string, input []byte) error {
	return e.admit(id, func(w *workflow) error {
		if e.store.has(id) {
			return fmt.Errorf("%w: %s exists", errConflict, id)
		} else if err := w.begin(e.chunk, input); err != nil {
			return err
		}
		return w.save(e.store)
	})
}

// admit adds a workflow, to which open gives its state.
func (e *engine) admit(id string, open func(*workflow) error) error {
	w := &workflow{id: id}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := e.reserve(w); err != nil {
		return err
	}
	err := open(w)
	if err != nil {
		e.drop(w)
	} else {
		e.schedule(w)
	}
	return err
}

// schedule arranges a workflow's next turn, unless an event is to bring that.
func (e *engine) schedule(w *workflow) {
	if w.task.Status() == lua.TaskPaused {
		e.ready <- w
	} else if w.waiting.Event == "" {
		w.setTimer(func() { e.wake(w) })
	}
}

func (e *engine) reserve(w *workflow) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.workflows[w.id] != nil {
		return fmt.Errorf("%w: %s exists", errConflict, w.id)
	} else if len(e.workflows) == maxWorkflows {
		return fmt.Errorf("%w: %d workflows are under way", errConflict, maxWorkflows)
	}
	e.workflows[w.id] = w
	return nil
}

func (e *engine) drop(w *workflow) {
	w.close()
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.workflows, w.id)
}

func (e *engine) work(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case w := <-e.ready:
			e.giveTurn(w)
		case <-ctx.Done():
		}
	}
}

// giveTurn saves a workflow whenever it comes to a wait, so a crash repeats only what it has done since.
func (e *engine) giveTurn(w *workflow) {
	w.mu.Lock()
	defer w.mu.Unlock()
	result, err := w.runSlice()
	if err == nil && w.task.Status() == lua.TaskSuspended {
		if err := w.save(e.store); err != nil { // a full disk is no fault of the script's
			log.Printf("%s goes on unsaved: %v", w.id, err)
		}
	}
	if err == nil && w.task.Status() != lua.TaskDone {
		e.schedule(w)
		return
	}
	if err := e.store.finish(w.id, reportOf(result, err)); err != nil {
		log.Printf("%s will go on from its last wait after a restart: %v", w.id, err)
	}
	e.drop(w)
}

func (e *engine) wake(w *workflow) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.answer(nil) == nil { // or else the engine has closed
		e.ready <- w
	}
}

// with runs use on a workflow that is under way, between two of its turns.
func (e *engine) with(id string, use func(*workflow) error) error {
	e.mu.Lock()
	w := e.workflows[id]
	if e.mu.Unlock(); w == nil {
		return errUnknown
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state == nil {
		return errUnknown
	}
	return use(w)
}

// deliver returns once the event is on disk, in the workflow's state. After an error it can be delivered again.
func (e *engine) deliver(id, event string, payload []byte) error {
	return e.with(id, func(w *workflow) error {
		if w.waiting.Event != event {
			return fmt.Errorf("%w: %s is not waiting for %q", errConflict, id, event)
		} else if err := w.save(e.store); err != nil {
			return err
		} else if err := w.answer(payload); err != nil {
			return err
		} else if err := w.save(e.store); err != nil {
			if w.close(); w.restore(e.store) != nil {
				e.drop(w) // until a restart
			} else {
				e.schedule(w)
			}
			return err
		}
		e.ready <- w
		return nil
	})
}

// close saves the workflows that are between two waits, wherever they are.
func (e *engine) close() (err error) {
	e.stop()
	e.working.Wait()
	for _, w := range e.workflows {
		w.mu.Lock()
		err = errors.Join(err, w.save(e.store))
		w.close()
		w.mu.Unlock()
	}
	return err
}
