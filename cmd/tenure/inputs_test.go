package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenure/tenure/stats"
)

// eachScript runs a parallel subtest for each script in a folder of testdata.
func eachScript(t *testing.T, folder string, test func(t *testing.T, path string)) {
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.lua"))
	if len(paths) == 0 {
		t.Fatalf("no scripts in %s", folder)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".lua"), func(t *testing.T) {
			t.Parallel()
			test(t, path)
		})
	}
}

func expectOutput(t *testing.T, command *exec.Cmd, want string) {
	t.Helper()
	if got := output(t, command); got != want {
		t.Errorf("%v printed %d bytes:\n%.2000s\nwant %d:\n%.2000s", command.Args, len(got), got, len(want), want)
	}
}

func TestCasesPrintTheirAnswers(t *testing.T) {
	eachScript(t, "cases", func(t *testing.T, path string) {
		want, err := os.ReadFile(strings.TrimSuffix(path, ".lua") + ".out")
		if err != nil {
			t.Fatal(err)
		}
		expectOutput(t, tenureRun(path), string(want))
		// One counts collections, and the other is too deep to verify so often.
		if name := filepath.Base(path); name != "weak_vs_finalizer.lua" && name != "stack_overflow_recover.lua" {
			expectOutput(t, tenureRun("--gc-stress", "499", path), string(want))
		}
	})
}

func TestEndlessScriptsAreStopped(t *testing.T) {
	eachScript(t, "endless", func(t *testing.T, path string) {
		for limit, want := range map[string]string{"--max-steps=1000000": "tenure: step limit", "--timeout=100ms": "tenure: timeout"} {
			command := tenureRun("--sandbox", limit, path)
			if got, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(got), want) {
				t.Errorf("%s: %v\n%s", limit, command.ProcessState, got)
			}
		}
	})
}

// debianPath finds the libraries that the programs use.
var debianPath = []string{"LC_ALL=C", "LUA_CPATH=", "LUA_PATH=/usr/share/lua/5.4/?.lua;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"}

func withDebianPath(command *exec.Cmd) *exec.Cmd {
	command.Env = append(withoutLuaVariables(), debianPath...)
	return command
}

func needDebianLua(t *testing.T) {
	const probe = `require "dkjson" require "pl.xml" require "luacheck" require "inspect" require "argparse"
		assert(io.open "/usr/share/iso-codes/json/iso_639-3.json")`
	if withDebianPath(exec.Command("lua5.4", "-e", probe)).Run() == nil {
		return
	}
	const advice = "needs: apt-get install lua5.4 lua-dkjson lua-penlight lua-check lua-inspect lua-argparse iso-codes"
	if os.Getenv("CI") != "" {
		t.Fatal(advice)
	}
	t.Skip(advice)
}

// chosen adds up the collections that runs have made.
type chosen struct {
	sync.Mutex
	runs   map[string]bool // the folders
	counts map[string]int64
}

// run runs a script under 64 MiB, and checks the peak that it reports.
func (c *chosen) run(t *testing.T, path, want string) {
	file := filepath.Join(t.TempDir(), "stats.json")
	expectOutput(t, withDebianPath(tenureRun("--max-heap", "64M", "--stats-json", file, path)), want)
	var document struct {
		Collections map[string]int64 `json:"collections"`
		Peak        stats.Bytes      `json:"committed_peak_bytes"`
	}
	text, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(text, &document) != nil || document.Peak <= 0 || document.Peak > 64*stats.MiB {
		t.Errorf("%v in the statistics:\n%s", err, text)
	}
	c.Lock()
	defer c.Unlock()
	c.runs[filepath.Base(filepath.Dir(path))] = true
	for name, n := range document.Collections {
		c.counts[name] += n
	}
}

func TestScriptsWorkUnderALimit(t *testing.T) {
	c := chosen{runs: map[string]bool{}, counts: map[string]int64{}}
	t.Run("programs", func(t *testing.T) {
		needDebianLua(t)
		eachScript(t, "programs", func(t *testing.T, path string) {
			want := output(t, withDebianPath(exec.Command("lua5.4", path)))
			if c.run(t, path, want); filepath.Base(path) == "churn.lua" {
				expectOutput(t, tenureRun("--max-heap", "8M", path), want)
			}
		})
	})
	t.Run("greedy", func(t *testing.T) {
		eachScript(t, "greedy", func(t *testing.T, path string) {
			if c.run(t, path, "survived\n"); runtime.GOOS == "linux" && emulator == "" {
				expectOutput(t, exec.Command("sh", "-c", `ulimit -v 4194304 && exec tenure run --max-heap 64M "$0"`, path), "survived\n")
			}
		})
	})
	t.Run("leaks", func(t *testing.T) {
		eachScript(t, "leaks", func(t *testing.T, path string) { c.run(t, path, "") })
	})
	t.Run("gaps", func(t *testing.T) {
		eachScript(t, "gaps", func(t *testing.T, path string) { c.run(t, path, "10000200000\t41943040\t400000\n") })
	})
	t.Run("the policy chooses every operation", func(t *testing.T) {
		if len(c.runs) < 4 {
			t.Skip("needs all of the runs above")
		}
		for op := range stats.Operation(stats.Operations) {
			if c.counts[op.String()] == 0 {
				t.Errorf("no %v among %v", op, c.counts)
			}
		}
	})
}

func TestTheLimitIsUsable(t *testing.T) {
	eachScript(t, "memory", func(t *testing.T, path string) {
		const seventyPercent = "44.8"
		expectOutput(t, tenureRun("--max-heap", "64M", path, seventyPercent), "survived\n")
	})
}

func TestTheExampleMeetsItsLimitAndCompacts(t *testing.T) {
	got, err := tenureRun("--max-heap", "16M", "--gc-log", "../../examples/lua/cache.lua").CombinedOutput()
	for _, want := range []string{"(not enough memory)", " nursery ", " compact ", "dropped everything"} {
		if err != nil || !strings.Contains(string(got), want) {
			t.Fatalf("%v, or no %q in:\n%s", err, want, got)
		}
	}
}

const suiteFiles = `attrib big bitwise calls closure constructs coroutine cstack db errors events files
	gc gengc goto literals locals math nextvar pm sort strings tpack utf8 vararg verybig`

func TestTheOfficialSuitePasses(t *testing.T) {
	suite := os.Getenv("LUA_SUITE")
	if suite == "" {
		t.Skip("set LUA_SUITE to the folder testes of Lua 5.4.8's repository")
	}
	for name := range strings.FieldsSeq(suiteFiles) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := tenureRun("-e", "_port=true _nomsg=true", name+".lua")
			if name == "big" {
				command = tenureRun("-e", `_port=true local f=coroutine.wrap(assert(loadfile"big.lua")) assert(f()=="b") assert(f()=="a")`)
			}
			command.Args = slices.Insert(command.Args, 2, strings.Fields(os.Getenv("LUA_SUITE_FLAGS"))...)
			command.Dir = t.TempDir() // it writes files
			if err := os.CopyFS(command.Dir, os.DirFS(suite)); err != nil {
				t.Fatal(err)
			}
			output(t, command)
		})
	}
}
