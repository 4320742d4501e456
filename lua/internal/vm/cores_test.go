package vm_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/lua/internal/vm"
)

func TestCoreAgreesWithStep(t *testing.T) {
	source, err := os.ReadFile("testdata/agree.lua")
	must(t, err)
	runOn(t, vm.Fusing(vm.DefaultCore), string(source))
}

// outcome is all that may show of a core.
type outcome struct {
	printed string
	steps   lua.Steps
	stops   int    // for step
	saved   []byte // files, one after another
}

func (o outcome) summary() string {
	return fmt.Sprintf("%d steps, %d stops, output %x, saves %x", o.steps, o.stops, sha256.Sum256([]byte(o.printed)), sha256.Sum256(o.saved))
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

// runWithSaves runs a random program, and every fifth one again with a few saves. Cores that write the same files can go
// on from each other's.
func runWithSaves(t *testing.T, core vm.Core, seed int) outcome {
	source := randomProgram(t, seed)
	o := runOn(t, core, source)
	if seed%5 != 1 {
		return o
	}
	defer vm.UseCore(core, new(int))()
	var files bytes.Buffer
	withState(t, lua.Options{}, func(state *lua.State) {
		function, err := state.LoadString(t.Context(), "program", source)
		must(t, err)
		task, err := state.Start(function)
		for ; err == nil && task.Status() != lua.TaskDone; _, _, err = task.Run(t.Context(), 1+o.steps/8) {
			must(t, state.Save(t.Context(), &files))
		}
		must(t, err)
	})
	o.saved = files.Bytes()
	return o
}

func TestCoresAgreeOnRandomPrograms(t *testing.T) {
	stops := 0
	for i, want := range referenceOutcomes(t, *programs) {
		got := runWithSaves(t, vm.Fusing(vm.DefaultCore), i+1)
		if t.Logf("outcome %d: %s", i+1, got.summary()); got.summary() != want {
			t.Errorf("program %d on the portable core: %s", i+1, want)
		}
		stops += got.stops
	}
	if t.Logf("%d stops in all", stops); stops == 0 {
		t.Error("no stop was counted")
	}
}

func TestANaNHasTheSameSignOnEveryProcessor(t *testing.T) {
	const source = `
		local zero, huge = 0.0, math.huge
		local negative, positive = zero / zero, -(zero / zero)
		for _ = 1, 2 do -- the second turn is by the variants for floats
			print(0 / 0, huge - huge, huge + -huge, huge * zero, huge / huge, zero // zero, huge % 1, huge % -huge, math.sqrt(-1), (-1) ^ 0.5)
			print(positive + 1, 1 + negative, positive * 2, 2 * negative, 1 - positive, positive ^ 2, math.sqrt(positive))
			for _, pair in ipairs {{positive, negative}, {negative, positive}} do
				local a, b = pair[1], pair[2]
				print(a + b, a - b, a * b, a / b, a // b, a % b, a ^ b, a * 2 + b, a + b * 2, a * (b + 1), math.fmod(a, b))
			end
		end`
	line := func(nan string, n int) string { return strings.Repeat(nan+"\t", n-1) + nan + "\n" }
	want := strings.Repeat(line("-nan", 10)+"nan\t-nan\tnan\t-nan\tnan\tnan\tnan\n"+line("nan", 11)+line("-nan", 11), 2)
	for name, got := range map[string]outcome{
		"the core": runOn(t, vm.DefaultCore, source),
		"step":     runOn(t, vm.DefaultCore, `debug.sethook(type, "l") `+source),
	} {
		if got.printed != want {
			t.Errorf("%s prints\n%s", name, got.printed)
		}
	}
}
