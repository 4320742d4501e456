//go:build unix

package main

import (
	"bufio"
	"io"
	"strings"
	"syscall"
	"testing"
)

// signalled sends a signal each time that the script prints "ready".
func signalled(t *testing.T, signal syscall.Signal, source string) (stdout, stderr string, status int) {
	var out, errOut strings.Builder
	command := tenureRun("--timeout", "20s", "-e", "function spin() print('ready') while true do end end "+source)
	command.Stderr = &errOut
	pipe, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start:", err)
	}
	for lines := bufio.NewScanner(io.TeeReader(pipe, &out)); lines.Scan(); {
		if lines.Text() == "ready" {
			_ = command.Process.Signal(signal)
		}
	}
	_ = command.Wait()
	return strings.ReplaceAll(out.String(), "ready\n", ""), errOut.String(), command.ProcessState.ExitCode()
}

func TestSignalsStopAScript(t *testing.T) {
	const closer = "local c <close> = setmetatable({}, {__close = function() io.write('closed') end}) "
	for _, c := range []struct {
		signal                 syscall.Signal
		source, stdout, stderr string
		status                 int
	}{
		{syscall.SIGINT, closer + "spin()", "closed", "tenure: interrupted!\nstack traceback:\n", 1},
		{syscall.SIGINT, "io.write(select(2, pcall(spin)))", "interrupted!", "", 0},
		{syscall.SIGINT, "while true do pcall(spin) end", "", "tenure: interrupted!\nstack traceback:\n", 1},
		{syscall.SIGTERM, "while true do pcall(spin) end", "", "tenure: terminated\nstack traceback:\n", 143},
	} {
		stdout, stderr, status := signalled(t, c.signal, c.source)
		if stdout != c.stdout || !strings.HasPrefix(stderr, c.stderr) || status != c.status {
			t.Errorf("%v to %s: status %d, stdout %q, stderr %q", c.signal, c.source, status, stdout, stderr)
		}
	}
}

func TestATimeoutEndsAScriptThatWaitsForInput(t *testing.T) {
	t.Parallel()
	command := tenureRun("--timeout", "3s", "-e", "io.write('asking ') io.read()")
	if _, err := command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if got, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(got), "asking tenure: timeout") {
		t.Errorf("%v: %s", command.ProcessState, got)
	}
}
