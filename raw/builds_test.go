package raw_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tenure/tenure"
)

// These tests need the package built in other ways, and run the go command for that.

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func TestFastPathsInline(t *testing.T) {
	decisions := goCommand(t, "build", "-gcflags=-m", ".")
	for _, name := range []string{"TryNew", "Load", "Store", "Init", "PushRoot", "PopRoot", "Root", "Tag", "Length"} {
		if !strings.Contains(decisions, "can inline (*Thread)."+name+"\n") {
			t.Errorf("%s does not inline", name)
		}
	}
}

func TestCheckedBuildCatchesStaleReferencesAndNoOthers(t *testing.T) {
	t.Parallel()
	out := goCommand(t, "test", "-v", "-tags=tenurecheck", "-run=TestStaleReference|TestHeapAgreesWithShadowGraph/./0", ".")
	if !strings.Contains(out, "--- PASS: TestStaleReference") {
		t.Error(out)
	}
}

func TestThreadsAgreeWithShadowGraphsBriefly(t *testing.T) {
	runShadow(t, shadowRun{Config: tenure.Config{Limit: 16 * tenure.MiB, Nursery: 64 * tenure.KiB}}, shadowSeeds(), 4, 800)
	runShadow(t, shadowRun{Config: tenure.Config{Limit: 16 * tenure.MiB, StressEvery: slicedEvery}}, shadowSeeds(), 3, 200)
}

func TestThreadsAgreeWithShadowGraphsUnderTheRaceDetector(t *testing.T) {
	cgo := strings.Fields(goCommand(t, "env", "CGO_ENABLED", "CC"))
	if _, err := exec.LookPath(cgo[1]); (err != nil || cgo[0] != "1") && os.Getenv("CI") == "" {
		t.Skip("the race detector needs cgo and a C compiler")
	}
	t.Parallel()
	if out := goCommand(t, "test", "-v", "-race", "-run=^TestThreadsAgreeWithShadowGraphsBriefly$", "."); !strings.Contains(out, "--- PASS") {
		t.Error(out)
	}
}
