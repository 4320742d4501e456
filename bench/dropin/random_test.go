package dropin

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	_ "github.com/tenure/tenure/lua/gopher" // so that the test cache notices a change to it
)

var firstSeed, seeds = flag.String("seed", "1", "the first seed"), flag.String("seeds", "100", "how many")

func transcript(t *testing.T, program string) []string {
	cmd := exec.CommandContext(t.Context(), program, *firstSeed, *seeds)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v printed %d bytes: %v", cmd, len(out), err)
	}
	return strings.Split(string(out), "\n")
}

func TestRandomCallsGiveWhatTheyDoOnGopherLua(t *testing.T) {
	onTenure, onGopherLua, err := Build("..", "./programs/randomcalls", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	got, want := transcript(t, onTenure), transcript(t, onGopherLua)
	for i := range min(len(got), len(want)) { // both end with an empty line
		if got[i] != want[i] {
			t.Fatalf("after\n%s\n got %s\nwant %s", strings.Join(want[max(i-3, 0):i], "\n"), got[i], want[i])
		}
	}
	t.Logf("compared %d lines", len(want))
}
