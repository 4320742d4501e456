//go:build !(amd64 || arm64) || purego

package vm_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/tenure/tenure/lua/internal/vm"
)

// A call in the portable core's loop would make every instruction spill its registers.
func TestPortableCoreCallsNothingInItsLoop(t *testing.T) {
	listing, err := exec.Command("go", "build", "-tags=purego", "-gcflags=-S", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	body := regexp.MustCompile(`(?ms)^\S+vm\.runPortableCore STEXT.*?^\S`).Find(listing)
	calls := regexp.MustCompile(`CALL\s+(\S+)\(SB\)`).FindAllSubmatch(body, -1)
	if len(calls) == 0 {
		t.Fatal("runPortableCore is not in the listing")
	}
	allowed := regexp.MustCompile(`^runtime\.(morestack|panic|gopanic)`)
	for _, call := range calls {
		if !allowed.Match(call[1]) {
			t.Errorf("runPortableCore calls %s", call[1])
		}
	}
}

// referenceOutcomes gives those of the first n random programs, with no instructions fused.
func referenceOutcomes(t *testing.T, n int) (outcomes []string) {
	for seed := 1; seed <= n; seed++ {
		outcomes = append(outcomes, runWithSaves(t, vm.DefaultCore, seed).summary())
	}
	return outcomes
}
