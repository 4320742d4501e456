package pprof_test

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/profile/pprof"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func crunch(microseconds int) {
	for began := time.Now(); time.Since(began) < time.Duration(microseconds)*time.Microsecond; {
	}
}

// planted has its hot work at line 2, and finds the true share of that by the process's clock. The other work
// takes far more steps than a pattern or a Go function does.
const planted = `local function hot(x)
	HOT
end
local function cold(x) for i = 1, 20000 do x = x + 1 end end
local function spend(work, seconds)
	local began = os.clock()
	repeat work(1) until os.clock() - began >= seconds
	return os.clock() - began
end
local inHot, inCold = 0, 0
for _ = 1, 2 do
	inHot, inCold = inHot + spend(WORK, 0.1), inCold + spend(cold, 0.05)
end
return inHot / (inHot + inCold)`

func TestAPlantedHotLineComesFirstWithItsShare(t *testing.T) {
	const loop = "for i = 1, 20000 do x = (x * 31 + i) % 1009 end"
	for _, c := range []struct{ name, hot, work, first string }{
		{"loop", loop, "hot", `hot app.lua:2`},
		{"coroutine", loop, "coroutine.wrap(function() while true do hot(1) coroutine.yield() end end)", `hot app.lua:2`},
		{"pattern", `string.find(("a"):rep(300), "a-b")`, "hot", `string.find`},
		{"Go function", "crunch(700)", "hot", `pprof_test.crunch`},
	} {
		t.Run(c.name, func(t *testing.T) {
			state := must(lua.New(lua.Options{Grants: lua.GrantAll, Heap: tenure.Config{Limit: 4 * tenure.MiB}}))
			check(state.SetGlobal("crunch", crunch))
			cpu := profile.StartCPU()
			check(cpu.Add("", state.Heap()))
			results := must(state.RunString(t.Context(), "app.lua", strings.NewReplacer("HOT", c.hot, "WORK", c.work).Replace(planted)))
			var truth float64
			check(results[0].Decode(&truth))
			check(state.Close(context.Background()))

			file := must(os.Create(filepath.Join(t.TempDir(), "cpu.pb.gz")))
			check(pprof.WriteCPU(file, must(cpu.Stop())))
			check(file.Close())
			top := string(must(exec.Command("go", "tool", "pprof", "-top", "-lines", file.Name()).Output()))
			for _, row := range []string{`cum%\n +\S+ +(\S+)%.*% +` + c.first + `\n`, `(\S+)% +hot app.lua:2\n`} {
				match := regexp.MustCompile(row).FindStringSubmatch(top)
				if match == nil || math.Abs(must(strconv.ParseFloat(match[1], 64))-100*truth) > 10 {
					t.Fatalf("line 2 took %.0f%%, but pprof says:\n%s", 100*truth, top)
				}
				t.Logf("%s%%, of a true %.1f%%", match[1], 100*truth)
			}
		})
	}
}
