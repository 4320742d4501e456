package stdlib_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

var (
	everything = stdlib.Options{Grants: stdlib.GrantAll, IgnoreEnvironment: true}
	modules    = fstest.MapFS{"hosted/inner/init.lua": {Data: []byte("return ...")}}
	roomy      = tenure.Config{Limit: 16 << 20}
	sliced     = tenure.Config{Limit: 16 << 20, StressEvery: 5}
	stressed   = tenure.Config{Limit: 16 << 20, StressEvery: 1, Verify: true}
)

// machine is a running state.
type machine struct {
	*vm.State
	t    *testing.T
	heap *tenure.Heap
	env  *stdlib.Env
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func enter(t *testing.T, heap *tenure.Heap, s *vm.State) *machine {
	m := &machine{s, t, heap, &stdlib.Env{Modules: modules}}
	stdlib.Install(s, m.env)
	must(t, s.Enter())
	return m
}

func (m *machine) close() {
	must(m.t, m.env.Close(context.Background()))
	must(m.t, m.Thread().Close())
	must(m.t, m.heap.Close())
}

// start gives a state with the libraries and the prelude.
func start(t *testing.T, config tenure.Config, options stdlib.Options) *machine {
	heap, err := tenure.New(config)
	must(t, err)
	s, err := vm.New(heap)
	must(t, err)
	m := enter(t, heap, s)
	t.Cleanup(m.close)
	m.do(func() {
		stdlib.Open(s, options)
		directory := s.Strings().New(filepath.ToSlash(t.TempDir()))
		s.Tables().RawSetField(s.Globals(), "DIRECTORY", directory)
		m.pushScript("testdata/prelude.lua")
		s.Call(0, 0)
	})
	return m
}

func clone(t *testing.T, image *vm.Image, config tenure.Config) (*machine, error) {
	heap, err := image.NewHeap(config, func(v any) (any, error) {
		copied, known, err := stdlib.CloneHost(v)
		if !known {
			t.Errorf("CloneHost does not know %T", v)
		}
		return copied, err
	})
	if err != nil {
		return nil, err
	}
	s, err := image.Restore(heap)
	must(t, err)
	return enter(t, heap, s), nil
}

// do runs body, which must succeed.
func (m *machine) do(body func()) {
	m.t.Helper()
	if failure := m.TryAsHost(nil, body); failure != nil {
		must(m.t, failure.Aborted)
		if v := m.Pop(); m.IsString(v) {
			m.t.Fatal(m.Text(v))
		}
		m.t.Fatal("the error is not a string")
	}
}

func (m *machine) pushCode(name, code string) {
	m.Push(m.Strings().New(code))
	m.Push(m.Strings().New("@" + name))
	must(m.t, m.Load(m.Top()-1, m.Top(), "t"))
	m.Remove(m.Top() - 1)
	m.Remove(m.Top() - 1)
}

func (m *machine) pushScript(path string) {
	code, err := os.ReadFile(path)
	must(m.t, err)
	m.pushCode(filepath.Base(path), string(code))
}

func (m *machine) run(code string) {
	m.t.Helper()
	m.do(func() {
		m.pushCode("test", code)
		m.Call(0, 0)
	})
}

// runScript leaves the script's result on top.
func (m *machine) runScript(path string) {
	m.t.Helper()
	m.do(func() {
		m.pushScript(path)
		m.Call(0, 1)
	})
}
