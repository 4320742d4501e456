// Package dropin builds programs that were written for gopher-lua on Tenure, with no change but to go.mod.
package dropin

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

// Build compiles a command of the module in bench twice, into dir, and gives the two programs.
func Build(bench, pkg, dir string) (onTenure, onGopherLua string, err error) {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(bench, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil {
			return "", "", err
		}
	}
	replaced, program := "-modfile="+filepath.Join(dir, "go.mod"), filepath.Join(dir, path.Base(pkg))
	onTenure, onGopherLua = program+"-tenure.exe", program+"-gopher-lua.exe"
	for _, args := range [][]string{
		{"mod", "edit", replaced, "-replace=github.com/yuin/gopher-lua=../dropin"},
		{"build", "-pgo=off", replaced, "-mod=mod", "-o", onTenure, pkg},
		{"build", "-pgo=off", "-o", onGopherLua, pkg},
	} {
		cmd := exec.Command("go", args...)
		cmd.Dir = bench
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", "", fmt.Errorf("%v: %w\n%s", cmd, err, out)
		}
	}
	return onTenure, onGopherLua, nil
}
