//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	succeed(t, err)
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

// awaitFile waits for a file that matches the pattern.
func awaitFile(t *testing.T, pattern string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if found, _ := filepath.Glob(pattern); found != nil {
			return
		}
	}
	t.Fatalf("no %s appeared", pattern)
}

// keeper is a run with much to lose: a file, the input of a process, statistics and a trace. Nothing
// writes its input or reads its output.
type keeper struct {
	*exec.Cmd
	output *os.File
}

func startKeeper(t *testing.T, source string, flags ...string) keeper {
	const prologue = `piped = io.popen("cat > piped", "w") file = io.open("file", "w") file:write("kept") piped:write("kept")
		io.open("ready", "w"):close() `
	k := keeper{Cmd: tenureRun(append(flags, "--stats-json", "stats.json", "--trace", "trace", "-e", prologue+source)...)}
	k.Dir = t.TempDir()
	succeed(t, unix.Mkfifo(filepath.Join(k.Dir, "fifo"), 0o600))
	var theirs *os.File
	k.Stdin, _ = newPipe(t)
	k.output, theirs = newPipe(t)
	k.Stdout, k.Stderr = theirs, theirs
	succeed(t, k.Start())
	succeed(t, theirs.Close())
	awaitFile(t, filepath.Join(k.Dir, "ready"))
	time.Sleep(100 * time.Millisecond) // for it to block
	return k
}

func (k keeper) expectNothingLost(t *testing.T, status int) {
	t.Helper()
	defer time.AfterFunc(time.Minute, func() { _ = k.Process.Kill() }).Stop()
	if _ = k.Wait(); k.ProcessState.ExitCode() != status {
		t.Errorf("%v, want %d", k.ProcessState, status)
	}
	for _, name := range []string{"file", "piped"} {
		if got, err := os.ReadFile(filepath.Join(k.Dir, name)); string(got) != "kept" {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}
	var statistics struct{ Steps int64 }
	if data, _ := os.ReadFile(filepath.Join(k.Dir, "stats.json")); json.Unmarshal(data, &statistics) != nil || statistics.Steps == 0 {
		t.Errorf("the statistics are %q", data)
	}
	got, err := exec.Command("tenure", "analyze", filepath.Join(k.Dir, "trace")).CombinedOutput()
	if err != nil || strings.Contains(string(got), "warning") {
		t.Errorf("the trace: %v\n%s", err, got)
	}
}

func TestABlockedScriptIsStoppedAndLosesNothing(t *testing.T) {
	for _, c := range []struct{ source, flag string }{
		{source: "io.read()"},
		{source: "while true do print(1) end"},
		{source: "io.write(('x'):rep(1 << 22))"},
		{source: "while true do io.stderr:write('x') end"},
		{source: "io.open('fifo')"},
		{source: "io.open('fifo', 'r+'):read()"},
		{source: "io.open('fifo', 'r+'):write(('x'):rep(1 << 22))"},
		{source: "os.execute('sleep 30; true')"},
		{source: "io.popen('sleep 30; true'):read()"},
		{source: "while true do collectgarbage() end", flag: "--gc-log"},
		{flag: "-i"},
	} {
		flags := strings.Fields(c.flag)
		t.Run("signal/"+c.source+c.flag, func(t *testing.T) {
			t.Parallel()
			k := startKeeper(t, c.source, flags...)
			succeed(t, k.Process.Signal(syscall.SIGTERM))
			_ = k.Process.Signal(syscall.SIGTERM) // as timeout(1) does
			k.expectNothingLost(t, 143)
		})
	}
	t.Run("timeout", func(t *testing.T) {
		t.Parallel()
		startKeeper(t, "while true do print(1) end", "--timeout", "5s").expectNothingLost(t, 1)
	})
}

func TestAClosedOutputEndsTheRunAndLosesNothing(t *testing.T) {
	for _, source := range []string{
		"while true do print(1) end",
		"while true do pcall(io.write, 'x') end",
		"repeat until not io.stderr:write('x') os.remove('file')",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			k := startKeeper(t, source)
			succeed(t, k.output.Close())
			k.expectNothingLost(t, 141)
		})
	}
}

func TestAClosedOutputIsNotComplainedOf(t *testing.T) {
	var stderr strings.Builder
	command := tenureRun("-e", "io.popen('true', 'w'):write(('x'):rep(1 << 20)) io.stderr:write('went on') io.write('last')")
	r, w := newPipe(t)
	succeed(t, r.Close())
	command.Stdout, command.Stderr = w, &stderr
	if _ = command.Run(); command.ProcessState.ExitCode() != 141 || stderr.String() != "went on" {
		t.Errorf("%v: %q", command.ProcessState, &stderr)
	}
}

func TestALateReaderGetsAllThatAStoppedScriptWrote(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("pipes cannot be widened")
	}
	k := startKeeper(t, `n = io.open('count', 'w')
		for i = 1, math.huge do
			io.write(i, '\n') n:write(i, '\n')
			if n:seek() > 1 << 16 then io.open('full', 'w'):close() end
		end`)
	awaitFile(t, filepath.Join(k.Dir, "full"))
	time.Sleep(100 * time.Millisecond) // for it to block
	succeed(t, k.Process.Signal(syscall.SIGTERM))
	k.expectNothingLost(t, 143)
	written, _ := os.ReadFile(filepath.Join(k.Dir, "count"))
	if got, _ := io.ReadAll(k.output); len(written) < 1<<16 || !strings.HasPrefix(string(got), string(written)) {
		t.Errorf("got %d bytes of %d", len(got), len(written))
	}
}

func TestTheFirstCtrlCEndsAWaitForAPipe(t *testing.T) {
	command := tenureRun("--timeout", "20s", "-e", "print(pcall(function() print('ready') io.read() end)) print(io.read())")
	input, feed := newPipe(t)
	output, theirs := newPipe(t)
	command.Stdin, command.Stdout = input, theirs
	_, _ = fmt.Fprint(feed, "before ")
	succeed(t, command.Start())
	succeed(t, theirs.Close())
	lines := bufio.NewScanner(output)
	lines.Scan()
	time.Sleep(100 * time.Millisecond) // for it to block
	succeed(t, command.Process.Signal(os.Interrupt))
	if lines.Scan(); lines.Text() != "false\tinterrupted!" {
		t.Errorf("got %q", lines.Text())
	}
	_, _ = fmt.Fprintln(feed, "after")
	if lines.Scan(); lines.Text() != "before after" {
		t.Errorf("got %q", lines.Text())
	}
	succeed(t, command.Wait())
}

func TestASignalLeavesNoDraft(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		t.Run(sig.String(), func(t *testing.T) {
			if signal.Ignored(sig) {
				t.Skip("the command would inherit that it is ignored")
			}
			command := exec.Command("tenure", "export", "--format", "perfetto", "-o", "out", "/dev/stdin")
			command.Dir = t.TempDir()
			command.Stdin, _ = newPipe(t)
			out := filepath.Join(command.Dir, "out")
			succeed(t, os.WriteFile(out, []byte("old"), 0o600))
			succeed(t, command.Start())
			awaitFile(t, filepath.Join(command.Dir, ".tenure-*"))
			succeed(t, command.Process.Signal(sig))
			_ = command.Wait()
			entries, _ := os.ReadDir(command.Dir)
			if old, _ := os.ReadFile(out); len(entries) != 1 || string(old) != "old" || command.ProcessState.Success() {
				t.Errorf("%v left %v, and %q", command.ProcessState, entries, old)
			}
		})
	}
}
