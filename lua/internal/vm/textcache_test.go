package vm_test

import (
	"os"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/vm"
)

func TestCachedTextsChangeNoResultAndNoStep(t *testing.T) {
	source, err := os.ReadFile("testdata/texts.lua")
	must(t, err)
	const ofCLua = "967788576\n"
	cached := runOn(t, vm.DefaultCore, string(source))
	if cached.printed != ofCLua {
		t.Errorf("got %q, want %q", cached.printed, ofCLua)
	}
	if got := stepsOf(t, string(source), tenure.Config{Nursery: 16 * tenure.KiB}, false); got != cached.steps {
		t.Errorf("%d steps with a cache that is often emptied, and %d without", got, cached.steps)
	}
}
