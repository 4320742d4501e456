package lua

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// ErrTaskStatus is the use of a Task that has ended, or an answer to one that has not asked.
var ErrTaskStatus = errors.New("lua: the task's status does not allow that")

// Task is a call that can be paused, and continued later on any goroutine. While it is not running it holds
// no goroutine, and its state can be used as usual. A state may have any number, and keeps each until it ends.
//
// Its methods use the state, and so are for one goroutine at a time, but for Pause.
type Task struct {
	state       *State
	serial      uint64
	pauseWanted atomic.Bool

	taskRecord
	status   TaskStatus
	atEnd    func()
	goErrors []goError // the state's, between two runs
}

// taskRecord is the part of a task that a Template copies.
type taskRecord struct {
	handle  raw.Handle // its innermost coroutine, as of its last halt
	burnt   vm.Fuel
	failure error // that Fail was given, until the task raises it
}

// TaskStatus says what a Task is doing.
type TaskStatus uint8

// The statuses.
const (
	TaskPaused    TaskStatus = iota // Run goes on with it, or starts it
	TaskSuspended                   // a Go function has called Call.Suspend, and waits for Answer or Fail
	TaskRunning
	TaskDone // it has returned, failed or been abandoned, or its state is closed
)

// String gives the status in a word.
func (st TaskStatus) String() string {
	return [...]string{"paused", "suspended", "running", "done"}[min(st, TaskDone)]
}

// Start makes a paused Task that will call a function. To the script, it runs on the main coroutine.
func (s *State) Start(function Value, args ...Value) (t *Task, err error) {
	err = s.do(func() {
		s.push(function)
		s.pushAll(args)
		t = s.addTask(s.vm.Tasks().NewTask(len(args)), 0)
	})
	return t, err
}

func (s *State) addTask(innermost vm.Value, burnt vm.Fuel) *Task {
	return s.adoptTask(taskRecord{handle: s.thread.NewHandle(innermost, "task"), burnt: burnt})
}

func (s *State) adoptTask(record taskRecord) *Task {
	s.lastTask++
	t := &Task{state: s, serial: s.lastTask, taskRecord: record}
	if s.tasks == nil {
		s.tasks = map[uint64]*Task{}
	}
	s.tasks[t.serial], t.status = t, s.haltedStatus(t.innermost())
	return t
}

// Tasks gives those that have not ended, oldest first. A clone and a restored state have their own.
func (s *State) Tasks() (tasks []*Task, err error) {
	err = s.do(func() { tasks = s.orderedTasks() })
	return tasks, err
}

func (s *State) orderedTasks() []*Task {
	return slices.SortedFunc(maps.Values(s.tasks), func(a, b *Task) int { return cmp.Compare(a.serial, b.serial) })
}

func (t *Task) innermost() vm.Value {
	co, _ := t.state.thread.LoadHandle(t.handle)
	return co
}

// Status gives the task's status.
func (t *Task) Status() TaskStatus {
	if t == nil || t.state == nil {
		return TaskDone
	}
	return t.status
}

// Steps gives the steps that the task's runs have taken in all. Pausing takes none.
func (t *Task) Steps() Steps {
	if t == nil {
		return 0
	}
	return Steps(t.burnt.Steps())
}

// Pause makes the Run that is under way, or else the next one, return soon. Any goroutine may call it.
func (t *Task) Pause() {
	if t != nil && t.state != nil {
		t.pauseWanted.Store(true)
		t.state.vm.Interrupt()
	}
}

// Run goes on with the task, and gives its new status:
//
//   - TaskPaused, after Pause, or a little after it has taken slice more steps. Zero means no slice.
//   - TaskSuspended, with the values that were given to Call.Suspend.
//   - TaskDone, with the function's results or its error.
//
// A pause waits while the script is in a library's or a Go function, or in Lua code that one has called
// back. ctx and the step budget hold there too, and end the task as they do any call. The budget is for all of
// the task's runs together.
//
// Any status can come with an error. If ctx has ended beforehand, the task stays as it was. So it does with
// ErrBusy, which a Go function of the state gets. A failure to write the task's output does not end it.
func (t *Task) Run(ctx context.Context, slice Steps) (values []Value, status TaskStatus, err error) {
	if t == nil {
		return nil, TaskDone, ErrTaskStatus
	} else if ctx.Err() != nil {
		return nil, t.Status(), contextError(ctx)
	}
	err = t.drive(func() (err error) {
		if t.status == TaskPaused && !take(&t.pauseWanted) {
			values, err = t.run(ctx, slice)
		}
		if t.status == TaskSuspended && err == nil {
			values = t.request()
		}
		return err
	})
	return values, t.Status(), err
}

// drive gives body the idle state, for a task that has not ended.
func (t *Task) drive(body func() error) (err error) {
	s := t.state
	if err := s.enter(); err != nil {
		if errors.Is(err, ErrClosed) {
			t.status = TaskDone
		}
		return err
	}
	returned := false
	defer s.leave(&returned)
	switch {
	case t.status == TaskDone:
		err = ErrTaskStatus
	case s.depth > 0:
		err = ErrBusy
	default:
		err = body()
	}
	returned = true
	return err
}

func (t *Task) run(ctx context.Context, slice Steps) (results []Value, err error) {
	s, steps := t.state, int64(vm.Unlimited)
	if slice != 0 {
		steps = max(int64(slice), 1)
	}
	limits := t.enter(ctx, t.burnt)
	hasHalted, failure := s.vm.Tasks().RunTask(describeError, steps, t.atEnd)
	if failure != nil {
		err = s.errorFor(failure)
	} else if !hasHalted {
		results = s.popResults(0)
	}
	return results, cmp.Or(err, t.leave(limits, hasHalted))
}

// enter begins a call, of whose budget some is spent, with the task current.
func (t *Task) enter(ctx context.Context, spent vm.Fuel) callLimits {
	s := t.state
	limits := s.beginCall(ctx)
	s.vm.Tasks().EnterTask(t.innermost())
	limits.own = s.vm.Carry(spent)
	s.task, t.status, s.goErrors = t, TaskRunning, t.goErrors
	t.burnt += s.vm.FuelLeft()
	return limits
}

// leave gives the error of passing the task's output on.
func (t *Task) leave(limits callLimits, hasHalted bool) (err error) {
	s := t.state
	s.task, t.status, t.failure, t.goErrors = nil, TaskDone, nil, nil
	t.burnt -= s.vm.FuelLeft()
	switch {
	case s.vm.IsHeapClosed():
	case hasHalted:
		t.goErrors = s.goErrors
		innermost := s.vm.Tasks().LeaveTask(false)
		if innermost != t.innermost() {
			s.thread.StoreHandle(t.handle, innermost)
		}
		if t.status = s.haltedStatus(innermost); t.status == TaskPaused {
			take(&t.pauseWanted)
		}
	default:
		s.vm.Tasks().LeaveTask(true)
		s.thread.ReleaseHandle(t.handle)
		delete(s.tasks, t.serial)
	}
	if s.env.MustFlush() {
		err = s.flush()
	}
	s.endCall(limits)
	return err
}

// Abandon ends a task that is paused or suspended. It closes the task's pending variables, as one call under
// ctx and its step budget, and gives the last error of those. If ctx has ended, no script runs.
func (t *Task) Abandon(ctx context.Context) error {
	if t == nil {
		return ErrTaskStatus
	}
	return t.drive(func() (err error) {
		limits := t.enter(ctx, 0)
		if failure := t.state.vm.Tasks().CloseTask(ctx.Err() == nil); failure != nil {
			err = t.state.errorFor(failure)
		}
		return cmp.Or(err, t.leave(limits, false))
	})
}

// closeTasks is part of the call that closes the state. As for its main coroutine, their errors are dropped.
func (s *State) closeTasks() error {
	for _, t := range s.orderedTasks() {
		s.vm.Tasks().EnterTask(t.innermost())
		failure := s.vm.Tasks().CloseTask(true)
		if t.status = TaskDone; !s.vm.IsHeapClosed() {
			s.vm.Tasks().LeaveTask(true)
		}
		if failure != nil && failure.Aborted != nil {
			return s.errorFor(failure)
		}
	}
	return nil
}

// dropTasks ends those that a closed state still has.
func (s *State) dropTasks() {
	for _, t := range s.tasks {
		t.status = TaskDone
	}
	s.tasks = nil
}
