package vm_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/lua/internal/vm"
)

// A call in the portable core's loop would make every instruction spill its registers.
func TestPortableCoreCallsNothingInItsLoop(t *testing.T) {
	listing, err := exec.Command("go", "build", "-gcflags=-S", ".").CombinedOutput()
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

func TestCoreAgreesWithStep(t *testing.T) {
	source, err := os.ReadFile("testdata/agree.lua")
	must(t, err)
	runOn(t, vm.Fusing(vm.DefaultCore), string(source))
}

// outcome is all that may show of a core.
type outcome struct {
	printed string
	steps   lua.Steps
	stops   int // for step
}

func runOn(t *testing.T, core vm.Core, source string) (o outcome) {
	defer vm.UseCore(core, &o.stops)()
	o.printed = withState(t, lua.Options{}, func(state *lua.State) {
		_, err := state.RunString(t.Context(), "program", source)
		must(t, err)
		o.steps = state.Steps()
	})
	return o
}

// With -v it logs a digest, by which two processors can be compared.
func TestCoresAgreeOnRandomPrograms(t *testing.T) {
	digest, stops := sha256.New(), 0
	for seed := 1; seed <= *programs; seed++ {
		source := randomProgram(t, seed)
		got, want := runOn(t, vm.Fusing(vm.DefaultCore), source), runOn(t, vm.PortableCore, source)
		if got != want {
			t.Errorf("program %d gives %+v, and on the portable core %+v", seed, got, want)
		}
		digest.Write(fmt.Append(nil, got))
		stops += got.stops
		t.Logf("program %d: %d steps, %d stops", seed, got.steps, got.stops)
	}
	if stops == 0 {
		t.Error("no stop was counted")
	}
	t.Logf("%d programs, %d stops, digest %x", *programs, stops, digest.Sum(nil))
}

func TestANaNHasTheSameSignOnEveryProcessor(t *testing.T) {
	const source = `
		local zero, huge = 0.0, math.huge
		local negative, positive = zero / zero, -(zero / zero)
		for _ = 1, 2 do -- the second turn is by the variants for floats
			print(0 / 0, huge - huge, huge + -huge, huge * zero, huge / huge, zero // zero, huge % 1, huge % -huge, math.sqrt(-1), (-1) ^ 0.5)
			print(positive + 1, 1 + negative, positive * 2, 2 * negative, 1 - positive, positive ^ 2, math.sqrt(positive))
		end`
	want := strings.Repeat(strings.Repeat("-nan\t", 9)+"-nan\nnan\t-nan\tnan\t-nan\tnan\tnan\tnan\n", 2)
	for name, got := range map[string]outcome{
		"the default core":  runOn(t, vm.DefaultCore, source),
		"the portable core": runOn(t, vm.PortableCore, source),
		"step":              runOn(t, vm.DefaultCore, `debug.sethook(type, "l") `+source),
	} {
		if got.printed != want {
			t.Errorf("%s prints\n%s", name, got.printed)
		}
	}
}
