package runner

import (
	"testing"

	"github.com/tenure/tenure/stats"
)

func TestTheDefaultLimitFollowsTheContainers(t *testing.T) {
	const physical = 16 * stats.GiB
	for container, want := range map[stats.Bytes]stats.Bytes{
		physical: 0, 1000 * stats.MiB: 900 * stats.MiB, 64 * stats.MiB: 48 * stats.MiB, 16 * stats.MiB: 4 * stats.MiB,
	} {
		if got := defaultLimit(container, physical); got != want {
			t.Errorf("in %v: got %v, want %v", container, got, want)
		}
	}
}
