package vm_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
)

// probed gives all that shows of a run, and the probes that chose each line.
func probed(t *testing.T, source string, maxSteps lua.Steps, isProfiled bool) (shown string, byLine map[int]float64) {
	defer vm.UseCore(vm.Probing(vm.DefaultCore), new(int))()
	cpu := profile.StartCPU()
	printed := withState(t, lua.Options{MaxSteps: maxSteps}, func(state *lua.State) {
		if isProfiled {
			must(t, cpu.Add("", state.Heap()))
		}
		_, failure := state.RunString(t.Context(), "program", source)
		must(t, state.Heap().Collect(0))
		heap, err := state.Heap().Stats(stats.WantMemory)
		must(t, err)
		shown = fmt.Sprintln(failure, state.Steps(), int64(heap.Memory.Allocated))
	})
	found, err := cpu.Stop()
	must(t, err)
	byLine = map[int]float64{}
	for _, stack := range found.Stacks {
		if len(stack.Frames) > 0 {
			byLine[stack.Frames[0].Line] += float64(stack.Time / time.Hour)
		}
	}
	return shown + printed, byLine
}

func TestProbingChangesNothing(t *testing.T) {
	const wide = `local x, sums = 1, {0}
		for _ = 1, 300 do
			for i = 1, 300 do x = x * 6364136223846793005 + i; x = x ~ x >> 17 end
			sums[1] = sums[1] + #tostring(x)
		end
		print(x, sums[1], collectgarbage("count"))`
	agree, err := os.ReadFile("testdata/texts.lua")
	must(t, err)
	sources := []string{wide, string(agree)}
	for seed := range min(*programs, 8) {
		sources = append(sources, randomProgram(t, seed+1))
	}
	for i, source := range sources {
		for _, maxSteps := range []lua.Steps{0, 500_000} {
			want, _ := probed(t, source, maxSteps, false)
			if got, byLine := probed(t, source, maxSteps, true); got != want || len(byLine) == 0 {
				t.Errorf("program %d, with %d lines probed, gives\n%.300s\nand not\n%.300s", i, len(byLine), got, want)
			}
		}
	}
}

func TestAProbeFindsTheLineWithinARun(t *testing.T) {
	const heavy = "x = (((((((((x * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009 * 3 + 1) % 1009"
	for name, source := range map[string]string{ // line 2 is the hot one, and line 4 never runs
		"between others": "for i = 1, n do y = y + 1\nHEAVY\nif i < 0 then\nHEAVY HEAVY\nend end",
		"in a callee":    "local function f(x)\nHEAVY\nif x >= 0 then return x end\nHEAVY\nend for i = 1, n do x = f(x) end",
		"after a return": "local function f() end for i = 1, n do f()\nHEAVY\nend",
		"after a yield":  "local yield = coroutine.yield local co = coroutine.wrap(function(x) while true do yield()\nHEAVY\nend end)\n\nfor i = 1, n do co(1) end",
		"in a wide run":  "x = 1 << 60 for i = 1, n do y = y + 1\nx = ((((((((x * 3 + 1) * 3 + 1) * 3 + 1) * 3 + 1) * 3 + 1) * 3 + 1) * 3 + 1) * 3 + 1)\nend",
	} {
		_, byLine := probed(t, "local x, y, n = 1, 0, 100000 "+strings.ReplaceAll(source, "HEAVY", heavy), 0, true)
		var total float64
		for _, probes := range byLine {
			total += probes
		}
		if byLine[2] < total*0.65 || byLine[4] > 0 || total < 100 {
			t.Errorf("%s: %v", name, byLine)
		}
	}
}
