package stdlib_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

func eachLibrary(t *testing.T, test func(t *testing.T, path string, options stdlib.Options)) {
	paths, err := filepath.Glob("testdata/libraries/*.lua")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, everything) })
	}
	t.Run("compat.lua", func(t *testing.T) { test(t, "testdata/compat.lua", stdlib.Options{Compat: true}) })
}

func TestLibrariesSurviveACollectionAtEachAllocation(t *testing.T) {
	eachLibrary(t, func(t *testing.T, path string, options stdlib.Options) { start(t, stressed, options).runScript(path) })
}

func TestSandboxReachesNothing(t *testing.T) {
	start(t, roomy, stdlib.Options{}).runScript("testdata/sandbox.lua")
}

func TestSortWithstandsAnyOrderFunction(t *testing.T) {
	start(t, roomy, stdlib.Options{}).runScript("testdata/sort.lua")
}

func (m *machine) charged() stats.Bytes {
	m.do(func() {
		m.Collector().CollectAll() // finalizes files
		m.Collector().CollectAll()
	})
	all, err := m.heap.Stats(stats.WantMemory)
	must(m.t, err)
	return all.Memory.Charged
}

func TestStateWorksAfterAnyAllocationFails(t *testing.T) {
	eachLibrary(t, func(t *testing.T, path string, options stdlib.Options) {
		template := start(t, roomy, options)
		template.do(func() {
			template.pushScript(path)
			template.Tables().RawSetField(template.Globals(), "script", template.Pop())
		})
		image, err := template.Image()
		must(t, err)
		n := 1
		for ; failAllocation(t, image, n, roomy); n++ {
			if n%4 == 0 {
				failAllocation(t, image, n, sliced)
			}
		}
		if n < 20 {
			t.Errorf("only %d allocations were failed", n)
		}
	})
}

// failAllocation runs the script with its nth allocation failing, and reports whether it has so many.
func failAllocation(t *testing.T, image *vm.Image, n int, config tenure.Config) bool {
	m, err := clone(t, image, config)
	must(t, err)
	defer m.close()
	defer func() {
		if t.Failed() {
			t.Logf("with allocation %d failing", n)
		}
	}()
	if config.StressEvery > 0 {
		m.Blocking(func() { must(t, m.heap.Run(stats.OpSlice)) }) // so that a cycle is under way from the start
	}
	m.Thread().FailAllocation(n)
	failure := m.TryAsHost(nil, func() { m.CallWith(m.Tables().RawGetField(m.Globals(), "script")) })
	if failure != nil {
		must(t, failure.Aborted) // any other error may be the script's own answer to a caught refusal
	}
	refused := m.refusals() > 0
	if !refused && failure != nil {
		t.Fatalf("the script fails by itself: %s", m.Text(m.Pop()))
	}
	m.Thread().FailAllocation(0)
	must(t, m.Thread().Verify())
	m.run(`same(coroutine.wrap(function() return (long"ab":gsub("b", {b = ""})) end)(), ("a"):rep(150))`)
	return refused
}

func (m *machine) refusals() int64 {
	all, err := m.heap.Stats(stats.WantCounts)
	must(m.t, err)
	return all.Counts.Refusals
}

func TestEachFunctionBurnsFuelForItsWork(t *testing.T) {
	m := start(t, tenure.Config{Limit: 256 << 20}, stdlib.Options{})
	m.runScript("testdata/fuel.lua")
	calls, count := m.Top(), 0
	for name, call, i := m.Tables().Traverse(m.Get(calls), 0); name != vm.Nil; name, call, i = m.Tables().Traverse(m.Get(calls), i) {
		label, n := m.Excerpt(name), m.Tables().RawLen(call)
		failure := m.TryAsHost(nil, func() {
			for j := range n {
				m.Push(m.Tables().RawGetInt(call, j+1))
			}
			m.SetSteps(10_000)
			m.Call(int(n)-1, 0)
		})
		if failure == nil || !errors.Is(failure.Aborted, vm.ErrStepLimit) {
			t.Errorf("%s was not stopped: %+v", label, failure)
		}
		m.SetSteps(vm.Unlimited)
		m.SetTop(calls)
		count++
	}
	if must(t, m.Thread().Verify()); count == 0 {
		t.Error("no calls")
	}
}

func TestCommonCallsAllocateNothingInGo(t *testing.T) {
	m := start(t, roomy, stdlib.Options{})
	m.runScript("testdata/steady.lua")
	m.do(func() {
		if n := testing.AllocsPerRun(200, func() { m.CallWith(m.Get(m.Top())) }); n != 0 {
			t.Errorf("%v allocations a turn", n)
		}
	})
}
