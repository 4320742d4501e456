// Package nested lets "go test ./..." cover the modules inside this one. They are modules so that what
// they require is no requirement of Tenure's users.
package nested

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Test runs the tests of the module in dir, which also read the files or folders in inputs. The
// caller's result is cached until one of those changes, so it must import the packages that they test.
func Test(t *testing.T, dir string, inputs ...string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		t.Skip("a downloaded module leaves out the modules inside it")
	}
	for _, root := range append(inputs, dir) {
		// The test cache notices only the files that this process looks at.
		if err := filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("go", "test", "-count=1", "./...")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "CI="+os.Getenv("CI")) // and only the variables
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
