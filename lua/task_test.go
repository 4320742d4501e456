package lua_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

func start(s *lua.State, source string, args ...lua.Value) *lua.Task {
	return must(s.Start(must(s.LoadString(background, "task", source)), args...))
}

// expectRun compares the status, the values and the error of one run, as text.
func expectRun(t *testing.T, task *lua.Task, slice lua.Steps, want string) {
	t.Helper()
	values, status, err := task.Run(background, slice)
	if got := fmt.Sprint(status, values, err); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func withAsk(t *testing.T, options lua.Options) *lua.State {
	s := newState(t, options)
	check(s.SetGlobal("ask", func(c lua.Call) error { return c.Suspend(c.Args(1)...) }))
	return s
}

func TestAPausedCallDoesWhatAPlainOneDoes(t *testing.T) {
	const spin = `local function spin(n) local sum = 0 for i = 1, n do sum = sum + #tostring(i) end return sum end `
	for name, source := range map[string]string{
		"coroutines": `local function nest(n) if n == 0 then coroutine.yield(spin(9)) return 0 end
			return coroutine.wrap(nest)(n - 1) + spin(3) end
			return nest(6), coroutine.isyieldable(), select(2, coroutine.running()), pcall(coroutine.yield)`,
		"pcalls": `return pcall(xpcall, function() spin(9) error({}) end, function() return spin(5) end)`,
		"metamethods": `local function slow() return spin(4) end
			local v = setmetatable({}, {__index = slow, __add = slow, __concat = slow, __lt = slow, __len = slow, __call = slow, __newindex = slow})
			v.x = 1 return v.x, v + 1, "a" .. v .. "b", v < v, #v, v()`,
		"closing": `local log = "" local function closer(n) return setmetatable({}, {__close = function() log = log .. spin(n) end}) end
			pcall(function() local a <close> = closer(2) do local b <close> = closer(3) end error("x") end) return log`,
		"open results": `local function many(...) spin(2) return ... end return select("#", many(many(1, nil, 3), many(table.unpack({}, 1, 300))))`,
		"callbacks":    `local t = {3, 1, 2} table.sort(t, function(a, b) spin(3) return a < b end) return t[1], (("ab"):gsub(".", function() return spin(3) end))`,
		"modules": `package.preload.slow = function(...) return {spin(9), ...} end
			package.preload.yielding = function() spin(3) coroutine.yield() end
			package.preload.endless = function() require("endless") end
			local slow, data = require("slow")
			return data, table.concat(slow), select(2, pcall(require, "endless")), coroutine.wrap(pcall)(require, "yielding")`,
		"nesting": `local function deep(n) local ok, depth = pcall(deep, n + 1) return ok and depth or n end return deep(1)`,
		"hooks": `local events = {} debug.sethook(function(e, line) events[#events + 1] = e .. (line or "") end, "crl", 7)
			spin(3)
			local function tail(n) if n > 0 then return tail(n - 1) end end tail(3)
			debug.sethook() return table.concat(events)`,
		"a count hook": `local n = 0 debug.sethook(function() n = n + 1 end, "", 100) for _ = 1, 3000 do end debug.sethook() return n`,
		"the registry": `spin(3) return debug.getregistry()[1] == coroutine.running(), debug.traceback()`,
	} {
		t.Run(name, func(t *testing.T) {
			options := small
			options.Grants = lua.GrantDebug
			plain := newState(t, options)
			want := fmt.Sprint(must(plain.Call(background, must(plain.LoadString(background, "task", spin+source)))))
			for _, slice := range []lua.Steps{1, 17} {
				s := newState(t, options)
				task := start(s, spin+source)
				results, status, err := task.Run(background, slice)
				runs := 1
				for ; status == lua.TaskPaused && err == nil; runs++ {
					if runs < 40 {
						check(s.Heap().Collect(runs % 3))
					}
					results, status, err = task.Run(background, slice)
				}
				if got := fmt.Sprint(results); got != want || err != nil || s.Steps() != plain.Steps() || runs < 2 {
					t.Errorf("%d runs of %d steps give %s, %v in %d steps\nwant %s in %d", runs, slice, got, err, s.Steps(), want, plain.Steps())
				}
			}
		})
	}
}

func TestNoEndlessScriptPreventsAPause(t *testing.T) {
	options := small
	options.Grants = lua.GrantDebug
	for _, source := range []string{
		`while true do end`,
		`local function f() return f() end f()`,
		`::again:: goto again`,
		`package.preload.m = function() while true do end end require("m")`,
		`while true do pcall(error) end`,
		`for _ in coroutine.wrap(function() while true do coroutine.yield(1) end end) do end`,
		`local _ <close> = setmetatable({}, {__close = function() while true do end end})`,
		`while true do table.sort({3, 2, 1}, function(a, b) for _ = 1, 5000 do end return a < b end) end`,
		`debug.sethook(function() end, "l") while true do local _ = 1 end`,
		`debug.sethook(function() for _ = 1, 5000 do end end, "crl", 1) local function f() return f() end f()`,
	} {
		s := newState(t, options)
		task := start(s, source)
		for range 3 {
			expectRun(t, task, 1000, "paused [] <nil>")
		}
		if task.Steps() < 3000 || task.Steps() > 200_000 {
			t.Errorf("%s took %d steps", source, task.Steps())
		}
	}
}

func TestAnyGoroutineCanPauseAndContinue(t *testing.T) {
	s := newState(t, small)
	var task *lua.Task
	check(s.SetGlobal("begun", func() { go task.Pause() }))
	task = start(s, `begun() while not stop do end return "stopped"`)
	goroutines := runtime.NumGoroutine()
	task.Pause()
	if expectRun(t, task, 0, "paused [] <nil>"); task.Steps() != 0 || runtime.NumGoroutine() > goroutines {
		t.Error("a pause that was asked for beforehand was lost, or holds a goroutine")
	}
	expectRun(t, task, 0, "paused [] <nil>")
	expect(t, s, `stop = true return select(2, coroutine.running())`, "true")
	done := make(chan struct{})
	go func() {
		defer close(done)
		expectRun(t, task, 0, "done [stopped] <nil>")
	}()
	<-done
	_, _, err := task.Run(background, 0)
	expectError(t, err, lua.ErrTaskStatus)
}

func TestTheBudgetIsForAllRunsAndHoldsInACallback(t *testing.T) {
	options := small
	options.MaxSteps = 10_000
	s := newState(t, options)
	for _, source := range []string{`while true do end`, `table.sort({1, 2}, function() while true do end end)`} {
		task, status, err := start(s, source), lua.TaskPaused, error(nil)
		for range 11 {
			if status == lua.TaskPaused {
				_, status, err = task.Run(background, 1000)
			}
		}
		if expectError(t, err, lua.ErrStepLimit); status != lua.TaskDone {
			t.Errorf("%s is %v", source, status)
		}
	}
}

func TestAContextEndsOnlyATaskThatIsRunning(t *testing.T) {
	s := newState(t, small)
	ctx, cancel := context.WithCancel(background)
	check(s.SetGlobal("cancel", func() { cancel() }))
	running, other := start(s, `coroutine.wrap(function() cancel() while true do end end)()`), start(s, `return 1`)
	for task, want := range []lua.TaskStatus{lua.TaskDone, lua.TaskPaused} {
		_, status, err := []*lua.Task{running, other}[task].Run(ctx, 0)
		if expectError(t, err, context.Canceled); status != want {
			t.Errorf("task %d is %v", task, status)
		}
	}
	expectRun(t, other, 0, "done [1] <nil>")
}

func TestAGoFunctionSuspendsPastTheScriptsCoroutines(t *testing.T) {
	s := withAsk(t, stressed)
	task := start(s, `
		local sum = 0
		for n in coroutine.wrap(function() for i = 1, 2 do coroutine.yield(select("#", ask("item", i))) end end) do sum = sum + n end
		return sum, ...`, lua.String("argument"))
	expectError(t, task.Answer(), lua.ErrTaskStatus)
	expectRun(t, task, 0, "suspended [item 1] <nil>")
	expectRun(t, task, 0, "suspended [item 1] <nil>")
	check(task.Answer(make([]lua.Value, 1000)...))
	expectRun(t, task, 0, "suspended [item 2] <nil>")
	other := newState(t, small)
	expectError(t, task.Answer(must(other.Globals())), lua.ErrForeignState)
	if got := fmt.Sprint(must(task.Request())); got != "[item 2]" {
		t.Errorf("after a bad answer the request is %s", got)
	}
	check(task.Answer())
	expectRun(t, task, 0, "done [1000 argument] <nil>")
}

func TestASuspendedFunctionRaisesTheErrorThatItIsGiven(t *testing.T) {
	s := withAsk(t, stressed)
	task := start(s, "local _, e = pcall(ask)\nask(e.code)")
	expectRun(t, task, 0, "suspended [] <nil>")
	check(s.Scope(func() error { return task.Fail(&lua.RuntimeError{Value: eval(s, "{code = 7}")}) }))
	expectRun(t, task, 0, "suspended [7] <nil>")
	check(task.Fail(io.ErrUnexpectedEOF))
	_, _, err := task.Run(background, 0)
	expectError(t, err, io.ErrUnexpectedEOF)
	expectMessage(t, err, "task:2: unexpected EOF")
}

func TestOnlyATaskSuspendsAndNotInACallback(t *testing.T) {
	s := withAsk(t, small)
	expectMessage(t, fail(s, `ask()`), "test:1: attempt to suspend a call that is not a task")
	expectRun(t, start(s, `("a"):gsub(".", function() ask() end)`), 0, "done [] task:1: attempt to suspend across a C-call boundary")
}

func TestTasksOfOneStateTakeTurnsAndCannotResumeEachOther(t *testing.T) {
	s := withAsk(t, stressed)
	waiting := start(s, `root = coroutine.running() inner = coroutine.create(ask) return coroutine.resume(inner, "wake me")`)
	expectRun(t, waiting, 0, "suspended [wake me] <nil>")
	check(s.SetGlobal("wake", func(c lua.Call) error {
		_, _, err := waiting.Run(background, 0)
		return errors.Join(waiting.Answer(c.Args(1)...), c.Return(lua.Bool(errors.Is(err, lua.ErrBusy))))
	}))
	waker := start(s, `return wake("awake"), coroutine.status(root), (pcall(coroutine.close, inner)), coroutine.resume(inner)`)
	if tasks := must(s.Tasks()); len(tasks) != 2 || tasks[0] != waiting || tasks[1] != waker {
		t.Errorf("the tasks are %v", tasks)
	}
	expectRun(t, waker, 0, "done [true normal false false cannot resume non-suspended coroutine] <nil>")
	expectRun(t, waiting, 0, "done [true awake] <nil>")
	expect(t, s, `return coroutine.status(root), coroutine.status(inner)`, "dead dead")
}

func TestAbandoningClosesPendingVariables(t *testing.T) {
	const source = `
		local function closer(name) return setmetatable({}, {__close = function() io.write(name) assert(name ~= "b", "in b") end}) end
		local a <close> = closer("a")
		pcall(coroutine.wrap(function() local b <close>, _ = closer("b"), nil local c <close> = closer("c") ask() end))`
	ended, cancel := context.WithCancel(background)
	cancel()
	for name, c := range map[string]struct {
		end  func(*lua.State, *lua.Task) error
		want string
	}{
		"Abandon":          {func(_ *lua.State, task *lua.Task) error { return task.Abandon(background) }, "cba task:2: in b"},
		"an ended context": {func(_ *lua.State, task *lua.Task) error { return task.Abandon(ended) }, " <nil>"},
		"Close":            {func(s *lua.State, _ *lua.Task) error { return s.Close(background) }, "cba <nil>"},
	} {
		var out strings.Builder
		options := stressed
		options.Stdout = &out
		s := withAsk(t, options)
		task := start(s, source)
		expectRun(t, task, 0, "suspended [] <nil>")
		if err := c.end(s, task); fmt.Sprint(&out, " ", err) != c.want || task.Status() != lua.TaskDone {
			t.Errorf("%s: %q, %v, and the task is %v", name, &out, err, task.Status())
		}
	}
}

func TestTasksThatEndLeaveNothingBehind(t *testing.T) {
	s := withAsk(t, small)
	function := must(s.LoadString(background, "task", `local kept = ("x"):rep(100000) ask() error("ended")`))
	for i := range 200 {
		task := must(s.Start(function))
		if expectRun(t, task, 0, "suspended [] <nil>"); i%2 == 0 {
			check(task.Abandon(background))
		} else {
			check(task.Answer())
			expectRun(t, task, 0, "done [] task:1: ended")
		}
	}
	if n := len(must(s.Tasks())); n != 0 {
		t.Errorf("%d tasks are left", n)
	}
}

func TestEachCloneHasItsOwnTasks(t *testing.T) {
	s := withAsk(t, small)
	expectRun(t, start(s, `return ask("name") .. "!"`), 0, "suspended [name] <nil>")
	template := must(s.Template())
	for _, name := range []string{"a", "b"} {
		clone := must(template.New(lua.CloneOptions{}))
		task := must(clone.Tasks())[0]
		check(task.Answer(lua.String(name)))
		expectRun(t, task, 0, "done ["+name+"!] <nil>")
		check(clone.Close(background))
	}
}

func TestOnEndComesWhenATaskEndsAndNotWhenItPauses(t *testing.T) {
	s := withAsk(t, small)
	for _, source := range []string{`ask()`, `coroutine.wrap(ask)() error()`} {
		task, ends := must(s.StartMain(must(s.LoadString(background, "task", source)))), 0
		task.OnEnd(func() { ends++ })
		expectRun(t, task, 0, "suspended [] <nil>")
		check(task.Answer())
		before := ends
		if _, status, _ := task.Run(background, 0); status != lua.TaskDone || before != 0 || ends != 1 {
			t.Errorf("%s is %v, with %d calls before its end and %d after", source, status, before, ends)
		}
	}
}

func TestATaskThatHasFailedClosesItsVariablesWithoutAPause(t *testing.T) {
	s := newState(t, small)
	task := must(s.Start(must(s.LoadString(background, "test", `
		local slow = {__close = function() for _ = 1, 100 do closed = (closed or 0) + 1 end end}
		local a <close> = setmetatable({}, slow)
		local b <close> = setmetatable({}, slow)
		error("failed")`))))
	var err error
	for task.Status() != lua.TaskDone {
		_, _, err = task.Run(background, 50)
	}
	expectMessage(t, err, "failed")
	expect(t, s, "return closed", "200")
}

func TestOnlyVariablesThatAPcallClosesCanSuspendAfterAnError(t *testing.T) {
	s := withAsk(t, small)
	const body = `local _ <close> = setmetatable({}, {__close = function() ask("undo") end}) error("failed")`
	expectRun(t, start(s, body), 0, "done [] task:1: attempt to suspend across a C-call boundary")
	expectRun(t, start(s, "pcall(function() "+body+" end)"), 0, "suspended [undo] <nil>")
}

func TestAGoErrorThatIsRaisedAgainOutlastsAPause(t *testing.T) {
	s := withAsk(t, small)
	task := start(s, `local _, e = pcall(ask) ask() error(e)`)
	expectRun(t, task, 0, "suspended [] <nil>")
	check(task.Fail(io.ErrUnexpectedEOF))
	expectRun(t, task, 0, "suspended [] <nil>")
	check(task.Answer())
	_, _, err := task.Run(background, 0)
	expectError(t, err, io.ErrUnexpectedEOF)
}

func TestATaskThatCanNeverRunIsDone(t *testing.T) {
	ended, cancel := context.WithCancel(background)
	cancel()
	closed, heapless, broken := must(lua.New(small)), must(lua.New(small)), must(lua.New(small))
	check(broken.SetGlobal("leave", runtime.Goexit))
	tasks := []*lua.Task{nil, {}, start(closed, ""), start(heapless, ""), start(broken, "leave()")}
	check(errors.Join(closed.Close(ended), heapless.Heap().Close()))
	left := make(chan struct{})
	go func() {
		defer close(left)
		_, _, _ = tasks[4].Run(background, 0)
	}()
	<-left
	for i, task := range tasks {
		task.OnEnd(nil)
		if before := task.Status(); i < 3 && (before != lua.TaskDone || task.Steps() != 0) {
			t.Errorf("task %d is %v before a run", i, before)
		}
		if _, status, err := task.Run(background, 0); status != lua.TaskDone || err == nil {
			t.Errorf("task %d is %v: %v", i, status, err)
		}
	}
	_, _ = heapless.Close(background), broken.Close(background)
}

func TestAWaitForInputPausesAndTakesNoSteps(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe cannot be asked whether it has input")
	}
	var steps []lua.Steps
	for _, pauses := range []int{0, 3} {
		r, w, err := os.Pipe()
		check(err)
		options := small
		options.Stdin = r
		task := start(newState(t, options), `return io.read("n", "n")`)
		for range pauses {
			time.AfterFunc(time.Millisecond, task.Pause)
			expectRun(t, task, 0, "paused [] <nil>")
		}
		must(w.WriteString("1 2\n"))
		expectRun(t, task, 0, "done [1 2] <nil>")
		steps = append(steps, task.Steps())
		check(errors.Join(r.Close(), w.Close()))
	}
	if steps[0] != steps[1] {
		t.Errorf("it takes %d steps, and %d with pauses", steps[0], steps[1])
	}
}
