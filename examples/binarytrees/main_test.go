package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func TestCountsEveryNode(t *testing.T) {
	for args, want := range map[string]string{"0": "4\n", "4": "590\n", "-max-heap 8m 14": "1653694\n"} {
		var out strings.Builder
		if err := run(strings.Fields(args), &out); err != nil || out.String() != want {
			t.Errorf("%s: got %q and %v, want %q", args, out.String(), err, want)
		}
	}
}

func TestKeepsItsRootsUnderStress(t *testing.T) {
	nodes, err := countOnNewHeap(tenure.Config{Limit: tenure.MiB, StressEvery: 3, Verify: true}, 4, func(stats.Event) {})
	if nodes != 590 || err != nil {
		t.Errorf("got %d and %v", nodes, err)
	}
}

func TestReportsTheLimitAndBadArguments(t *testing.T) {
	if err := run([]string{"-max-heap", "1M", "20"}, io.Discard); !errors.Is(err, tenure.ErrOutOfMemory) {
		t.Errorf("got %v, want a refusal", err)
	}
	for _, args := range []string{"", "-- -1", "99", "deep", "4 4", "-max-heap 1K 4"} {
		if run(strings.Fields(args), io.Discard) == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
