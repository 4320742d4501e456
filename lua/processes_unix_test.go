//go:build unix

package lua_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenure/tenure/lua"
)

func TestAStoppedReadOfAFileTakesNothingFromIt(t *testing.T) {
	r, w, err := os.Pipe()
	check(err)
	defer func() { check(r.Close()) }()
	expectTimeout(t, newState(t, lua.Options{Stdin: r}), "io.read()")
	must(w.WriteString("the host's"))
	if check(w.Close()); string(must(io.ReadAll(r))) != "the host's" {
		t.Error("the input went to the state")
	}
}

func TestAContextEndsWaitsThatAnotherCallBegan(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	check(unix.Mkfifo(fifo, 0o600))
	s := newState(t, lua.Options{Grants: lua.GrantAll})
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	must(s.RunString(ctx, "test", "fifo, reader, writer = ..., io.popen('sleep 30'), io.popen('sleep 30', 'w')", lua.String(fifo)))
	for _, source := range []string{
		"reader:read()", "reader:close()", "writer:write(('x'):rep(1 << 20))", "writer:close()", "io.open(fifo)", "dofile(fifo)",
	} {
		expectTimeout(t, s, source)
	}
	// An open that was given up is waiting still.
	check(must(os.OpenFile(fifo, os.O_RDWR, 0)).Close())
}

// Each process holds the pipe, so its end shows that they have all gone.
func TestAContextKillsAllThatACommandStarted(t *testing.T) {
	for _, source := range []string{
		"os.execute('sleep 30; true')",
		"os.execute('sleep 30 | sleep 30')",
		"os.execute('(sleep 30 &); sleep 30')",
		"os.execute('env -i sh -c \"sleep 30; true\"')",
		"os.execute('trap \"\" TERM HUP; while true; do sleep 30 & sleep 0.01; done')",
		"os.execute('sleep 30 &') while true do end",
		"inBackground(function() os.execute('sleep 30; true') end)",
		"io.popen('sleep 30 & sleep 30'):read()",
		"io.popen('sleep 30; true'):close()",
		"p = io.popen('sleep 30; true', 'w') while true do end",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			r, w, err := os.Pipe()
			check(err)
			s := newState(t, lua.Options{Grants: lua.GrantProcesses, Stderr: w})
			check(s.SetGlobal("inBackground", func(f lua.Value) error { return second(s.Call(background, f)) }))
			expectTimeout(t, s, source)
			check(w.Close())
			check(r.SetReadDeadline(time.Now().Add(10 * time.Second)))
			if _, err := io.ReadAll(r); err != nil {
				t.Error("a process lives on:", err)
			}
			check(r.Close())
		})
	}
}

func TestABackgroundProcessOutlivesACallThatSucceeded(t *testing.T) {
	r, w, err := os.Pipe()
	check(err)
	s := newState(t, lua.Options{Grants: lua.GrantProcesses, Stdout: w})
	ctx, cancel := context.WithCancel(background)
	must(s.RunString(ctx, "test", "os.execute('(sleep 0.3; echo alive) &')"))
	cancel()
	check(s.Close(ctx))
	if check(w.Close()); string(must(io.ReadAll(r))) != "alive\n" {
		t.Error("it was killed")
	}
}

func TestCompatHasGopherLuasProcessesAndSetenv(t *testing.T) {
	s := newState(t, lua.Options{Grants: lua.GrantAll, Compat: true})
	expect(t, s, "return os.execute('true'), os.execute('exit 3'), os.execute('kill $$'), os.execute()", "0 1 1 1")
	expect(t, s, "return io.popen('true'):close(), io.popen('exit 3'):close()", "0 3")
	expect(t, s, "return os.setenv('TENURE_SET', 12), os.getenv('TENURE_SET'), io.popen('echo $TENURE_SET'):read()", "true 12 12")
	expect(t, s, "return os.setenv('a=b', '')", "nil setenv: invalid argument")
	if value, isSet := os.LookupEnv("TENURE_SET"); isSet {
		t.Errorf("the host sees %q", value)
	}
	expect(t, newState(t, lua.Options{Grants: lua.GrantAll}), "return os.setenv", "nil")
	expect(t, newState(t, lua.Options{Grants: lua.GrantAll &^ lua.GrantEnvironment, Compat: true}), "return os.setenv", "nil")
}
