// Package examples_test runs the tests of the example that is a module of its own.
package examples_test

import (
	"io/fs"
	"os"
	"os/exec"
	"testing"

	_ "github.com/tenure/tenure" // a change to it must spoil the cached result
)

func TestTinyBuildsOnThePublicAPIAlone(t *testing.T) {
	// The test cache notices only the files that this process looks at.
	if _, err := os.Stat("../docs/guide.md"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat("tiny/go.mod"); err != nil {
		t.Skip("a downloaded module leaves out the modules inside it")
	}
	err := fs.WalkDir(os.DirFS("tiny"), ".", func(_ string, _ fs.DirEntry, err error) error { return err })
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "test", "./...")
	cmd.Dir = "tiny"
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
