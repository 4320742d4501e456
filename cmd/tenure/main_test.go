package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure/cmd/tenure/internal/runner"
	"github.com/tenure/tenure/internal/nested"
	"github.com/tenure/tenure/stats"
)

// emulator is the program that runs this one, where it was built for another processor. It takes
// qemu-user's flags.
var emulator = os.Getenv("TENURE_TEST_EMULATOR")

// TestMain puts this program on the PATH as tenure, and is the command when it is run by that name.
func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "tenure" {
		if emulator != "" {
			runner.UnlimitedCeiling = stats.GiB // it takes seconds to reserve all of memory, a page at a time
		}
		main()
		return
	}
	bin, err := os.MkdirTemp("", "tenure-test")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin) //nolint:errcheck // the tests are over
	if err := errors.Join(install(bin), os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func install(bin string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	path := filepath.Join(bin, "tenure")
	switch {
	case emulator != "":
		return os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nTENURE_TEST_EMULATOR='%s' exec %[1]s -0 \"$0\" '%s' \"$@\"\n", emulator, self), 0o700)
	case runtime.GOOS == "windows": // where a symbolic link takes a privilege
		return os.Link(self, path+".exe")
	}
	return os.Symlink(self, path)
}

func TestScripts(t *testing.T) { nested.Test(t, "scripts", "testdata/script") }

func tenureRun(args ...string) *exec.Cmd {
	command := exec.Command("tenure", append([]string{"run"}, args...)...)
	command.Env = withoutLuaVariables()
	return command
}

func withoutLuaVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "LUA_") })
}

// output runs a command that must succeed.
func output(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command.Args, err, &stderr)
	}
	return string(stdout)
}
