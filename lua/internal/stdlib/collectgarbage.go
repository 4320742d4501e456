package stdlib

import (
	"cmp"
	"math"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// What C Lua's parameters are until they are set.
const (
	defaultPause          = 200
	defaultStepMultiplier = 100
)

var collectorOptions = []string{
	"collect", "count", "step", "stop", "restart", "isrunning", "incremental", "generational", "setpause", "setstepmul",
}

func collectGarbage(s *vm.State) vm.Results {
	option := collectorOptions[s.CheckOption(1, "collect", collectorOptions...)]
	if s.Collector().InFinalizer() {
		return one(s, vm.Nil)
	}
	switch option {
	case "collect":
		EnvOf(s).stepCredit = 0
		s.Collector().CollectAll()
	case "count":
		return one(s, vm.Float(float64(s.Collector().Occupied())/1024))
	case "step":
		return one(s, vm.Bool(collectorStep(s, parameter(s, 2))))
	case "stop", "restart":
		s.Collector().SetStopped(option == "stop")
	case "isrunning":
		return one(s, vm.Bool(!s.Collector().IsStopped()))
	case "setpause":
		return exchangeParameter(s, &s.Pause, defaultPause)
	case "setstepmul":
		return exchangeParameter(s, &s.StepMultiplier, defaultStepMultiplier)
	default:
		return changeMode(s, option == "incremental")
	}
	return one(s, vm.SmallInt(0))
}

func parameter(s *vm.State, i vm.Slot) int { return int(min(max(s.OptInt(i, 0), 0), math.MaxInt32)) }

// exchangeParameter keeps a parameter as its distance from the default, so that a new state has that.
func exchangeParameter(s *vm.State, distance *int, standard int) vm.Results {
	previous := standard + *distance
	*distance = parameter(s, 2) - standard
	return one(s, vm.SmallInt(previous))
}

func changeMode(s *vm.State, incremental bool) vm.Results {
	first, second := parameter(s, 2), parameter(s, 3)
	if incremental {
		s.Pause = cmp.Or(first, defaultPause+s.Pause) - defaultPause
		s.StepMultiplier = cmp.Or(second, defaultStepMultiplier+s.StepMultiplier) - defaultStepMultiplier
	}
	previous := "generational"
	if s.Collector().IsIncremental() {
		previous = "incremental"
	}
	s.Collector().SetIncremental(incremental)
	return one(s, s.Strings().New(previous))
}

// collectorStep reports whether it finished a cycle. A generational step is a young collection,
// unless it is as large as the heap. Incremental steps do nothing until they add up to the heap.
func collectorStep(s *vm.State, kilobytes int) bool {
	const basicStep, speed = 8, 4 // kilobytes; bytes collected for each byte of a step
	e := EnvOf(s)
	if s.Collector().IsIncremental() {
		if e.stepCredit += stats.Bytes(cmp.Or(kilobytes, basicStep)) * speed << 10; e.stepCredit < s.Collector().Occupied() {
			return false
		}
	} else if stats.Bytes(kilobytes)<<10 < s.Collector().Occupied() {
		s.Collector().CollectYoung()
		return true
	}
	e.stepCredit = 0
	s.Collector().CollectAll()
	return true
}
