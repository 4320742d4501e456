package dropin

import (
	"os/exec"
	"strings"
	"testing"
)

func TestMiniredisRefusesEndlessScriptsAndGoesOnServing(t *testing.T) {
	onTenure, _, err := Build("..", "./programs/floodredis", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TENURE_MAX_HEAP", "32M")
	out, err := exec.CommandContext(t.Context(), onTenure).CombinedOutput()
	replies := strings.Split(string(out), "\n")
	want := []string{"too large", "not enough memory", "not enough memory", "not enough memory", "$6 served", ""}
	if err != nil || len(replies) != len(want) {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, reply := range replies {
		if !strings.Contains(reply, want[i]) {
			t.Errorf("got %q, want %q", reply, want[i])
		}
	}
}
