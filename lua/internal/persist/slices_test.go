package persist_test

import (
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

var (
	programs = flag.Int("programs", 5, "how many random programs to run")
	pauses   = flag.Int("pauses", 6, "about how often to save each program and each case")
)

// atRandom gives slices that come to about so many pauses. Half of them are short.
func atRandom(seed, n int) func(int, lua.Steps) lua.Steps {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return func(_ int, steps lua.Steps) lua.Steps {
		if random.IntN(2) == 0 {
			return 1 + lua.Steps(random.IntN(20))
		}
		return 1 + lua.Steps(random.Int64N(1+4*int64(steps)/int64(n)))
	}
}

func randomProgram(seed int) string {
	var source strings.Builder
	s := must(lua.New(lua.Options{Heap: small, Stdout: &source}))
	check(s.SetGlobal("arg", []int{seed}))
	must(s.RunString(background, "generate.lua", string(must(os.ReadFile("../vm/testdata/generate.lua")))))
	check(s.Close(background))
	return source.String()
}

func TestRandomProgramsCannotTellThatTheyWereSaved(t *testing.T) {
	for seed := 1; seed <= *programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			options := lua.Options{Heap: small, Grants: lua.GrantAll, Compat: seed%5 == 0}
			expectSameInSlices(t, randomProgram(seed), options, atRandom(seed, *pauses))
		})
	}
}

func TestCasesCannotTellThatTheyWereSaved(t *testing.T) {
	paths := must(filepath.Glob("../../../cmd/tenure/testdata/cases/*.lua"))
	answers := must(filepath.Glob("../../../cmd/tenure/testdata/answers/*.lua"))
	if len(paths) == 0 || len(answers) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range answers {
		if source := string(must(os.ReadFile(path))); !strings.Contains(source, "-- flags:") && !strings.Contains(source, "-- env:") {
			paths = append(paths, path)
		}
	}
	for i, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			options := lua.Options{Heap: tenure.Config{Limit: 128 * tenure.MiB, Ceiling: 128 * tenure.MiB}, Grants: lua.GrantAll}
			got := expectSameInSlices(t, string(must(os.ReadFile(path))), options, atRandom(i, *pauses))
			if want := string(must(os.ReadFile(strings.TrimSuffix(path, "lua") + "out"))); got.printed != want {
				t.Errorf("it prints\n%s", got.printed)
			}
		})
	}
}

// observableScripts gives each one's name and source.
func observableScripts() iter.Seq2[string, string] {
	return func(yield func(name, source string) bool) {
		for _, script := range strings.Split(string(must(os.ReadFile("testdata/observable.txt"))), "\n== ")[1:] {
			if name, source, _ := strings.Cut(script, "\n"); !yield(name, source) {
				return
			}
		}
	}
}

func isCompat(name string) bool { return strings.HasPrefix(name, "compat") }

// Each script is saved wherever it can be, and restored among collections.
func TestScriptsSurviveASaveAtEveryPause(t *testing.T) {
	for name, source := range observableScripts() {
		t.Run(name, func(t *testing.T) {
			options := lua.Options{Heap: stressed, Grants: lua.GrantAll, Compat: isCompat(name)}
			if got := expectSameInSlices(t, source, options, func(int, lua.Steps) lua.Steps { return 1 }); got.err != "<nil>" || got.printed == "" {
				t.Errorf("it prints %q, and fails with %s", got.printed, got.err)
			}
		})
	}
}
