// Package scripts_test runs the command's scripts on the tenure that is on the PATH. The command's own
// tests put it there, and start these.
package scripts_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Condition:           condition,
	})
}

// condition adds [native], without which a limit on memory would fall on an emulator.
func condition(name string) (bool, error) {
	if name != "native" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return os.Getenv("TENURE_TEST_EMULATOR") == "", nil
}

// expectStatus is exec for a program that must exit with the status in its first argument.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
