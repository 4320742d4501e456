package main

import (
	"errors"
	"testing"

	"github.com/tenure/tenure"
)

func TestSumsAList(t *testing.T) {
	for n, config := range map[int64]tenure.Config{
		0:       {},
		500:     {Limit: tenure.MiB, StressEvery: 1, Verify: true},
		100_000: {Limit: 64 * tenure.MiB, Nursery: 64 * tenure.KiB},
	} {
		if got, err := run(config, n); got != n*(n+1)/2 || err != nil {
			t.Errorf("%d: got %d and %v", n, got, err)
		}
	}
}

func TestDeepRecursionMeetsTheLimit(t *testing.T) {
	if _, err := run(tenure.Config{Limit: tenure.MiB}, 1<<40); !errors.Is(err, tenure.ErrOutOfMemory) {
		t.Errorf("got %v, want a refusal", err)
	}
}
