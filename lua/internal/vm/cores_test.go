package vm_test

import (
	"errors"
	"os/exec"
	"regexp"
	"testing"

	"github.com/tenure/tenure/lua"
)

// A call in the portable core's loop would make every instruction spill its registers.
func TestPortableCoreCallsNothingInItsLoop(t *testing.T) {
	listing, err := exec.Command("go", "build", "-tags=purego", "-gcflags=-S", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	body := regexp.MustCompile(`(?ms)^\S+vm\.runCore STEXT.*?^\S`).Find(listing)
	calls := regexp.MustCompile(`CALL\s+(\S+)\(SB\)`).FindAllSubmatch(body, -1)
	if len(calls) == 0 {
		t.Fatal("runCore is not in the listing")
	}
	allowed := regexp.MustCompile(`^runtime\.(morestack|panic)|\.leave$`)
	for _, call := range calls {
		if !allowed.Match(call[1]) {
			t.Errorf("runCore calls %s", call[1])
		}
	}
}

func TestCoreAgreesWithStep(t *testing.T) {
	state, err := lua.New(lua.Options{Grants: lua.GrantAll})
	if err != nil {
		t.Fatal(err)
	}
	script, err := state.LoadFile(t.Context(), "testdata/agree.lua")
	if err == nil {
		_, err = state.Call(t.Context(), script)
	}
	if err := errors.Join(err, state.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
}
