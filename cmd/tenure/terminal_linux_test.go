package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs a script on a terminal of its own, types some keys, and gives what the terminal shows
// until every process has let go of it.
func onTerminal(t *testing.T, keys string, args ...string) string {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no terminals:", err)
	}
	defer func() { succeed(t, master.Close()) }()
	succeed(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	succeed(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	succeed(t, err)
	command := tenureRun(args...)
	command.Stdin, command.Stdout, command.Stderr = terminal, terminal, terminal
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	succeed(t, command.Start())
	succeed(t, terminal.Close())
	_, err = master.WriteString(keys)
	succeed(t, err)
	shown, _ := io.ReadAll(master) // it ends with EIO
	_ = command.Wait()
	return string(shown)
}

func TestACommandCanUseTheTerminalAndStillBeKilled(t *testing.T) {
	t.Parallel()
	shown := onTerminal(t, "one\ntwo\nthree\n", "--timeout", "4s", "-e", `
		os.execute("read word; echo got $word")
		print(io.popen("read word < /dev/tty; echo got $word"):read())
		print("got " .. io.read())
		os.execute("trap '' HUP; (sleep 10; echo survived) & wait")`)
	for _, want := range []string{"got one", "got two", "got three", "tenure: timeout"} {
		if !strings.Contains(shown, want) || strings.Contains(shown, "survived") {
			t.Fatalf("want %q in:\n%s", want, shown)
		}
	}
}
