package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

const (
	slice lua.Steps = 10_000
	// maxOverrun ends a script that stays in a callback, such as table.sort's, where it cannot be paused.
	maxOverrun lua.Steps = 10_000_000
)

// wait is what a suspended script asks for. It is saved with the script, so a timer is a time and not a length.
type wait struct {
	Event string    `json:"event,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// functions are the scripts' globals. A saved state refers to them by these names.
var functions = map[string]any{
	"sleep": func(c lua.Call) error {
		const century = 100 * 365 * 24 * 60 * 60
		return suspend(c, wait{Until: time.Now().Add(time.Duration(min(c.CheckFloat(1), century) * float64(time.Second)))})
	},
	"wait": func(c lua.Call) error {
		if c.CheckString(1) == "" {
			return c.ArgError(1, errors.New("an event needs a name"))
		}
		return suspend(c, wait{Event: c.CheckString(1)})
	},
}

func suspend(c lua.Call, w wait) error {
	request, err := c.State().ValueOf(w)
	if err != nil {
		return err
	}
	return c.Suspend(request)
}

var options = lua.Options{Heap: tenure.Config{Limit: 2 * tenure.MiB}, Names: functions}

// workflow is one script, in a state of its own.
type workflow struct {
	id string

	mu      sync.Mutex
	state   *lua.State // nil once it is closed
	task    *lua.Task
	waiting wait
	timer   *time.Timer
	isSaved bool // it has not changed since
}

func (w *workflow) begin(chunk *lua.Chunk, input []byte) (err error) {
	if w.state, err = lua.New(options); err != nil {
		return err
	}
	for name, function := range functions {
		if err := w.state.SetGlobal(name, function); err != nil {
			return err
		}
	}
	return w.state.Scope(func() error {
		function, err := w.state.Load(chunk)
		if err != nil {
			return err
		}
		argument, err := w.state.FromJSON(input)
		if err == nil {
			w.task, err = w.state.Start(function, argument)
		}
		return err
	})
}

func (w *workflow) restore(s store) error {
	err := s.read(w.id, func(r io.Reader) (err error) {
		w.state, err = lua.Restore(context.Background(), r, options)
		return err
	})
	if err != nil {
		return err
	}
	tasks, err := w.state.Tasks()
	if len(tasks) != 1 {
		return errors.Join(err, errors.New("the file holds no workflow"))
	}
	if w.task, w.isSaved = tasks[0], true; w.task.Status() == lua.TaskSuspended {
		_, err = w.runSlice()
	}
	return err
}

func (w *workflow) save(s store) error {
	if w.isSaved {
		return nil
	}
	err := s.save(w.id, func(file io.Writer) error { return w.state.Save(context.Background(), file) })
	w.isSaved = err == nil
	return err
}

// runSlice gives the script's result if it ends. A task that is suspended only repeats its request.
func (w *workflow) runSlice() (result json.RawMessage, err error) {
	w.isSaved = w.isSaved && w.task.Status() == lua.TaskSuspended
	err = w.state.Scope(func() error {
		values, status, err := w.task.Run(lua.WithMaxSteps(context.Background(), w.task.Steps()+slice+maxOverrun), slice)
		switch {
		case status == lua.TaskSuspended:
			err = values[0].Decode(&w.waiting)
		case len(values) > 0:
			result, err = values[0].MarshalJSON()
		}
		return err
	})
	return result, err
}

func (w *workflow) setTimer(wake func()) { w.timer = time.AfterFunc(time.Until(w.waiting.Until), wake) }

// answer ends a wait, with a JSON value or with none.
func (w *workflow) answer(payload []byte) error {
	return w.state.Scope(func() (err error) {
		var v lua.Value
		if payload != nil {
			v, err = w.state.FromJSON(payload)
		}
		if err == nil {
			err = w.task.Answer(v)
		}
		if err == nil {
			w.waiting, w.isSaved = wait{}, false
		}
		return err
	})
}

// close runs no more of the script, which lives on in its file if it has not ended.
func (w *workflow) close() {
	if w.timer != nil {
		w.timer.Stop()
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = w.state.Close(ended) // it has no file open, and there may be no state
	w.state = nil
}
