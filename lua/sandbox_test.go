package lua_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// sandboxFor gives a state with what the scripts in testdata/endless.txt share.
func sandboxFor(t *testing.T, source string) *lua.State {
	s := must(lua.New(lua.Options{
		Heap: tenure.Config{Limit: 64 * tenure.MiB}, Stdout: io.Discard, Stderr: io.Discard, Compat: strings.Contains(source, "--compat"),
	}))
	t.Cleanup(func() { _ = s.Close(lua.WithMaxSteps(background, 1)) })
	must(s.RunString(background, "sandbox.lua", string(must(os.ReadFile("testdata/sandbox.lua")))))
	return s
}

func TestEveryEndlessScriptIsStoppedByItsStepsAndByItsContext(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/endless.txt")))) {
		name, source, _ := strings.Cut(line, ": ")
		if strings.HasPrefix(name, "--") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectError(t, prepare(t, source)(lua.WithMaxSteps(background, 200_000)), lua.ErrStepLimit)
			finish := prepare(t, source)
			ctx, cancel := context.WithCancel(background)
			defer time.AfterFunc(2*time.Millisecond, cancel).Stop()
			// A context that ends just before Close lets it run nothing, and that is no error.
			if err := finish(ctx); err != nil || ctx.Err() == nil {
				expectError(t, err, context.Canceled)
			}
		})
	}
}

// prepare runs a script as far as its mark, if it has one. finish runs the rest, and closes the state.
func prepare(t *testing.T, source string) (finish func(context.Context) error) {
	const mark = "--[[ready]]"
	s := sandboxFor(t, source)
	script := must(s.LoadString(background, "endless", strings.Replace(source, mark, "coroutine.yield()", 1)))
	if strings.Contains(source, mark) {
		wrap := eval(s, "coroutine.wrap")
		script = must(s.CallOne(background, wrap, script))
		must(s.Call(background, script))
	}
	return func(ctx context.Context) error { return errors.Join(second(s.Call(ctx, script)), s.Close(ctx)) }
}

// Each of these takes time in proportion to something large, and so must take steps too.
func TestLongWorkTakesManySteps(t *testing.T) {
	for work, setup := range map[string]string{
		"load(text)":                    `text = "'" .. big"x"`,
		"load(text) -- a comment":       `text = "--[[" .. big"x"`,
		"load(text) -- a numeral":       `text = big"1" .. "x"`,
		"load(text) -- a bracket":       `text = "[" .. big"="`,
		"load(text) -- an escape":       `text = "'\\z" .. big" "`,
		"pcall(table.sort, t)":          `t = list(5e5) t[#t] = "x"`,
		"pcall(function() next(t) end)": `t = list(5e5) for i = 1, #t do t[i] = nil end`,
	} {
		s := sandboxFor(t, "")
		must(s.RunString(background, "setup", setup))
		if _, err := s.RunString(lua.WithMaxSteps(background, 50_000), "work", work); !errors.Is(err, lua.ErrStepLimit) {
			t.Errorf("%s: got %v", work, err)
		}
	}
}

func TestATracebackGivesUpOnEndlessModules(t *testing.T) {
	s := sandboxFor(t, "")
	must(s.RunString(background, "setup", `local m = list(3e4) for i = 1, 3e4 do package.loaded["m" .. i] = m end`))
	expectMessage(t, second(s.RunString(lua.WithMaxSteps(background, 50_000), "test", "error'the end'")), "the end")
}

func TestASmallResultCannotUnfoldWithoutBoundInGo(t *testing.T) {
	const limit = 4 * tenure.MiB
	for name, leaf := range map[string]string{
		"holes":  "local t = {} for i = 1, 1e5 do t[i] = 1 end for i = 1, 1e5 do t[i] = nil end",
		"maps":   "local t = {a = 1}",
		"string": "local t = ('x'):rep(1e5)",
	} {
		s := newState(t, lua.Options{Heap: tenure.Config{Limit: limit}})
		v := must(s.RunString(background, name, leaf+" for i = 1, 60 do t = {a = t, b = t} end return t"))[0]
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectError(t, v.Decode(new(any)), lua.ErrTooLarge)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(8*limit) {
			t.Errorf("%s: decoding allocated %v", name, stats.Bytes(after.TotalAlloc-before.TotalAlloc))
		}
		if name != "maps" { // which is slow, and bounded like a string
			expectError(t, second(json.Marshal(v)), lua.ErrTooLarge)
		}
		if _, err := newState(t, small).Copy(v); !errors.Is(err, lua.ErrTooLarge) {
			expectError(t, err, lua.ErrOutOfMemory)
		}
	}
}

func TestOnRefusalSeesTheLocalsThatTheErrorWillDrop(t *testing.T) {
	var s *lua.State
	var reports []string
	options := small
	options.OnRefusal = func(heap *tenure.Heap, _ *stats.Refusal) {
		expectError(t, second(s.Globals()), lua.ErrBusy)
		reports = append(reports, must(explain.Heap(background, heap, 64*tenure.MiB)).String())
	}
	s = newState(t, options)
	expect(t, s, "return pcall(function() local hoard = {} for i = 1, 1e9 do hoard[i] = ('x'):rep(1000) end end)", "false not enough memory")
	if len(reports) != 1 || !strings.Contains(reports[0], "hoard") {
		t.Errorf("got %q", reports)
	}

	clone := must(must(s.Template()).New(lua.CloneOptions{OnRefusal: func(*tenure.Heap, *stats.Refusal) { panic("in the hook") }}))
	expectMessage(t, fail(clone, "pcall(string.rep, 'x', 1 << 30)"), "panic: in the hook")
	expect(t, clone, "return 1", "1")
	check(clone.Close(background))
}

func TestOnlyCompatTakesAnyEscape(t *testing.T) {
	const source = `return "a\.b\x41\xyz"`
	expectMessage(t, second(lua.Compile("test", source)), "invalid escape sequence")
	expectMessage(t, fail(newState(t, small), source), "invalid escape sequence")
	s := newState(t, lua.Options{Compat: true})
	expect(t, s, source, "a.bx41xyz")
	if got := must(s.Run(background, must(lua.CompileCompat("test", source))))[0].String(); got != "a.bx41xyz" {
		t.Errorf("got %q", got)
	}
}
