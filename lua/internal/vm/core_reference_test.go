//go:build (amd64 || arm64) && !purego

package vm_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"testing"
)

// referenceOutcomes gives those of the first n random programs on the portable core, which is not in this
// build. Under an emulator the go command is the host's, so that two processors are compared as well.
func referenceOutcomes(t *testing.T, n int) (outcomes []string) {
	log, err := exec.Command("go", "test", "-tags=purego", "-vet=off", "-timeout=0", "-v", "-run=^"+t.Name()+"$", ".", fmt.Sprint("-programs=", n)).CombinedOutput()
	for _, line := range regexp.MustCompile(`outcome \d+: (.*)`).FindAllSubmatch(log, -1) {
		outcomes = append(outcomes, string(line[1]))
	}
	if err != nil || len(outcomes) != n {
		t.Fatalf("the portable core gives %d outcomes: %v\n%s", len(outcomes), err, log)
	}
	return outcomes
}
