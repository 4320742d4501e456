//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// terminated sends SIGTERM once a command has printed a line, and calls meanwhile before it waits for the end.
func terminated(t *testing.T, command *exec.Cmd, meanwhile func()) (status int, stderr string) {
	var errOut strings.Builder
	command.Stderr = &errOut
	pipe, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start:", err)
	}
	bufio.NewScanner(pipe).Scan()
	_ = command.Process.Signal(syscall.SIGTERM)
	meanwhile()
	_ = command.Wait()
	return command.ProcessState.ExitCode(), errOut.String()
}

func tenureResume(args ...string) *exec.Cmd {
	return exec.Command("tenure", append([]string{"resume", "--max-heap", "64M"}, args...)...)
}

func TestSIGTERMSavesAndAKillDuringTheSaveLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := filepath.Join(dir, "job.state")
	const source = `local t = {} for i = 1, 1e5 do t[i] = {i} end print("ready") while not go do end print(#t)`
	status, stderr := terminated(t, tenureRun("--max-heap", "64M", "--save", file, "-e", source), func() {})
	old, err := os.ReadFile(file)
	if status != 75 || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, stderr)
	}
	for wasKilled := false; !wasKilled; { // the save may win the race
		command := tenureResume("--save", file, "-e", "print('ready')", file)
		terminated(t, command, func() {
			for before, _ := os.Stat(file); ; time.Sleep(100 * time.Microsecond) {
				if drafts, _ := filepath.Glob(filepath.Join(dir, ".tenure-*")); len(drafts) > 0 {
					_ = command.Process.Kill()
					return
				} else if now, _ := os.Stat(file); !os.SameFile(before, now) {
					return
				}
			}
		})
		drafts, _ := filepath.Glob(filepath.Join(dir, ".tenure-*"))
		now, err := os.ReadFile(file)
		if wasKilled = len(drafts) > 0; err != nil || wasKilled && !bytes.Equal(now, old) {
			t.Fatalf("the old file has changed (%v)", err)
		}
		old = now
	}
	if got := output(t, tenureResume("-e", "go = true", file)); got != "100000\n" {
		t.Errorf("the old file prints %q", got)
	}
}

func TestAScriptThatCannotPauseEndsUnsaved(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "job.state")
	command := tenureRun("--max-heap", "8M", "--save", file, "-e", `table.sort({1, 2}, function() print("ready") io.read() end)`)
	if _, err := command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	status, stderr := terminated(t, command, func() {})
	if _, err := os.Stat(file); status != 143 || !strings.Contains(stderr, "terminated; not saved") || err == nil {
		t.Errorf("status %d, %v: %s", status, err, stderr)
	}
}

func TestAScriptThatWaitsForInputIsSavedWithWhatItHasRead(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`print(io.read("n", "l", 2, "n", "L"))`: "12\t a\tbc\t3456\t end\n\n",
		`print(io.stdin:read("a"))`:             "12 a\nbc 3456 end\n\n",
		`coroutine.wrap(function() for a, b in io.lines(nil, "l", "l") do print(a, b) end end)()`: "12 a\tbc 3456 end\n",
	} {
		file := filepath.Join(t.TempDir(), "job.state")
		command := tenureRun("--max-heap", "8M", "--save", file, "-e", `io.read(0) print("ready") `+source)
		input, err := command.StdinPipe()
		if err == nil {
			_, err = io.WriteString(input, "12 a\nbc 34")
		}
		if status, stderr := terminated(t, command, func() {}); status != 75 || err != nil {
			t.Fatalf("%s: status %d, %v: %s", source, status, err, stderr)
		}
		command = tenureResume(file)
		command.Stdin = strings.NewReader("56 end\n")
		if got := output(t, command); got != want {
			t.Errorf("%s prints %q", source, got)
		}
	}
}
