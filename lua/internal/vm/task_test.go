package vm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/lua/internal/vm"
)

func TestPausesChangeNeitherOutputNorSteps(t *testing.T) {
	for i := range *programs {
		source, random := randomProgram(t, i+1), rand.New(rand.NewPCG(uint64(i), 0))
		want := runOn(t, vm.Fusing(vm.DefaultCore), source)
		printed := withState(t, lua.Options{}, func(state *lua.State) {
			function, err := state.LoadString(t.Context(), "program", source)
			must(t, err)
			task, err := state.Start(function)
			for status := lua.TaskPaused; status == lua.TaskPaused && err == nil; {
				_, status, err = task.Run(t.Context(), 1+lua.Steps(random.IntN(200)))
			}
			// Loading and calling round their steps apart.
			if must(t, err); state.Steps() != want.steps && state.Steps() != want.steps+1 {
				t.Errorf("program %d takes %d steps, and %d with no pause", i+1, state.Steps(), want.steps)
			}
		})
		if printed != want.printed {
			t.Errorf("program %d prints something else", i+1)
		}
	}
}
