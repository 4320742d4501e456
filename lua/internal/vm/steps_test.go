package vm_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

var programs = flag.Int("programs", 25, "how many random programs to run")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withState gives what use has printed.
func withState(t *testing.T, options lua.Options, use func(*lua.State)) string {
	t.Helper()
	var out bytes.Buffer
	options.Stdout, options.Grants = &out, lua.GrantAll
	options.Heap.Ceiling = max(64*tenure.MiB, 16*options.Heap.Nursery) // an emulator pays for each page that is reserved
	state, err := lua.New(options)
	must(t, err)
	defer func() { must(t, state.Close(t.Context())) }()
	use(state)
	return out.String()
}

func randomProgram(t *testing.T, seed int) string {
	generator, err := os.ReadFile("testdata/generate.lua")
	must(t, err)
	return withState(t, lua.Options{}, func(state *lua.State) {
		must(t, state.SetGlobal("arg", []int{seed}))
		_, err := state.RunString(t.Context(), "generate.lua", string(generator))
		must(t, err)
	})
}

// collectUntil collects each generation in turn, from another goroutine, as a host may.
func collectUntil(ctx context.Context, t *testing.T, heap *tenure.Heap) {
	for generation := 0; ctx.Err() == nil; generation = (generation + 1) % 3 {
		if err := heap.Collect(generation); err != nil {
			t.Error(err)
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func stepsOf(t *testing.T, source string, config tenure.Config, hostCollects bool) (steps lua.Steps) {
	withState(t, lua.Options{Heap: config}, func(state *lua.State) {
		var host sync.WaitGroup
		defer host.Wait()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		if hostCollects {
			host.Go(func() { collectUntil(ctx, t, state.Heap()) })
		}
		_, err := state.RunString(t.Context(), "program", source)
		must(t, err)
		steps = state.Steps()
	})
	return steps
}

func expectSteadySteps(t *testing.T, source string) {
	want := stepsOf(t, source, tenure.Config{Nursery: 64 * tenure.MiB}, false)
	for name, got := range map[string]lua.Steps{
		"the least nursery":        stepsOf(t, source, tenure.Config{Nursery: 16 * tenure.KiB}, false),
		"the host's collections":   stepsOf(t, source, tenure.Config{}, true),
		"collections of all kinds": stepsOf(t, source, tenure.Config{StressEvery: 211}, false),
	} {
		if got != want {
			t.Errorf("%d steps with %s, and %d with none", got, name, want)
		}
	}
}

func TestStepsOfRandomProgramsIgnoreTheCollector(t *testing.T) {
	for seed := 1; seed <= *programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { expectSteadySteps(t, randomProgram(t, seed)) })
	}
}

// Each of these takes a core's path or step's, as the last collection has left things.
func TestStepsOfEachPathIgnoreTheCollector(t *testing.T) {
	const prelude = `
		local function id(...) return ... end
		local function deep(n, f) if n == 0 then return f() end local t = {} return (deep(n - 1, f)) end
		local class = setmetatable({}, {__index = {name = 1}})
		local callable = setmetatable({}, {__call = id})
		local weak = setmetatable({}, {__mode = "k"})
		local co = coroutine.wrap(function(...) while true do deep(40, function() coroutine.yield({}, 2, 3) end) end end)
		local long = table.pack(("x"):rep(300):byte(1, -1))
		for i = 1, 2000 do `
	for name, body := range map[string]string{
		"a constructor of calls":  `local t = {n = 1, id(1), id({}), id(3), id(4), (id(5))}`,
		"a constructor with gaps": `assert(#{n = 1, id(1), nil, nil, (id({}))} == 4)`,
		"tables that grow":        `local t = {} for j = 1, i % 40 do t[j], t.a = j, next(t, j > 1 and j - 1 or nil) table.insert(t, #t) table.remove(t) end t.b, t.c, t.d, t.e = table.unpack(t)`,
		"a few bytes":             `local _ = {("abcdef"):byte(2, i % 8)}`,
		"an inherited field":      `local _ = setmetatable({[i % 2 + 1] = 1, x = 1}, {__index = class}).name`,
		"calls on a deep stack":   `deep(i % 500, function() return pcall(id, callable(1, 2), select(2, 3, 4)) end)`,
		"many values":             `local _ = {id(table.unpack(long))}`,
		"switches":                `co(i, {})`,
		"closing":                 `local r = setmetatable({}, {__close = id}) deep(i % 300, function() local a <close> = r do local b <close> = r end return {} end)`,
		"a count hook":            `if i == 1 then debug.sethook(function() for _ in pairs{1, 2} do end end, "", 150) end co(deep(i % 50, id))`,
		"a weak table":            `weak[{}] = i`,
		"error messages":          `pcall(function() local t = {} return t.a.b end)`,
		"a requested collection":  `if i % 100 == 0 then collectgarbage(i % 200 == 0 and "step" or "collect") end local _ = {}`,
		"shapes that die": `local key = "k" .. i // 2
			if i % 2 == 0 then load("local t = {} t." .. key .. " = 1")() end
			local t = {} t[key] = 1 t[key] = nil
			for j = 1, 9 do t[j / 4] = j end
			for _ in pairs(t) do end`,
	} {
		t.Run(name, func(t *testing.T) { expectSteadySteps(t, prelude+body+" end") })
	}
}
