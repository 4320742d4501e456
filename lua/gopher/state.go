package lua

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/gopher/internal/source"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// LState is a Lua state, or one of its coroutines. It is for one goroutine at a time.
type LState struct {
	G       *Global
	Parent  *LState // that has resumed it from Go
	Env     *LTable // of the chunks that it loads
	Panic   func(*LState)
	Dead    bool
	Options Options

	m        *machine
	link     link
	stack    []LValue
	base     int        // of the running Go function's part of the stack
	function *LFunction // that one
	ctx      context.Context
	thrown   *ApiError // while Panic runs
	isOfLua  bool      // a script made it, so it has the context of whichever call resumes it
	isClosed bool
}

// Global is what a state and its coroutines share.
type Global struct {
	MainThread, CurrentThread *LState
	Registry, Global          *LTable
}

// NewState makes a state. If it cannot, as when TENURE_MAX_HEAP is not a size, each call returns the reason.
func NewState(opts ...Options) *LState {
	m := &machine{number: machineCount.Add(2) + 1} // odd, and so never 0
	ls := &m.main
	if len(opts) > 0 {
		ls.Options = opts[0]
	}
	o := &ls.Options
	o.CallStackSize = cmp.Or(max(o.CallStackSize, 0), CallStackSize)
	o.RegistrySize = cmp.Or(max(o.RegistrySize, 0), RegistrySize)
	ls.G, ls.Panic, ls.m, ls.stack = &m.global, defaultPanic, m, make([]LValue, 0, 16)
	m.global.MainThread, m.global.CurrentThread = ls, ls
	if err := m.start(o); err != nil {
		m.failure = fmt.Errorf("cannot make a Lua state: %w", err)
		m.global.Global, m.global.Registry = ls.NewTable(), ls.NewTable()
	}
	if ls.Env = m.global.Global; !o.SkipOpenLibs {
		m.whileOpen(m.setPath)
	}
	return ls
}

func (m *machine) start(o *Options) error {
	t, heap, err := newHeap(o)
	if err != nil {
		return err
	}
	s, err := t.image(o.SkipOpenLibs).Restore(heap)
	if err != nil {
		_ = heap.Close() // the first error is the one to report
		return err
	}
	m.vm, m.thread, m.heap, m.template = s, s.Thread(), heap, t
	m.env = stdlib.Env{
		Stdin: os.Stdin, Stdout: standardOutput{}, Stderr: os.Stderr, Context: m.context, Watch: m.watch, Exit: exit, Owner: m,
		RewordLoadError: source.Reword,
	}
	stdlib.Install(s, &m.env)
	s.Keeper = (*keeper)(m)
	s.OnInterrupt, s.IsEnding, s.LetGo = onInterrupt, isEnding, m.onRefusal
	if o.CallStackSize != defaultCallStackSize {
		s.MaxDepth = o.CallStackSize
	}
	m.stocks, m.firstEpoch = &t.image(o.SkipOpenLibs).stocks, m.thread.Epoch()
	m.startFootprint()
	m.whileOpen(func() {
		m.strong.placed, m.young = spareLinks.Get().(*placedLinks), make([]*link, 0, 32)
		m.register(&m.main.link, &m.main, s.Main())
		m.global.Global, m.global.Registry = m.export(s.Globals()).(*LTable), m.export(s.Registry()).(*LTable)
	})
	return nil
}

// whileOpen is change, unless the machine has no heap.
func (m *machine) whileOpen(body func()) {
	if m.enter() {
		m.change(body)
	}
}

// standardOutput follows os.Stdout, which tests replace.
type standardOutput struct{}

func (standardOutput) Write(p []byte) (int, error) { return os.Stdout.Write(p) }

func exit(s *vm.State, code int, _ bool) {
	machineOf(s).flush()
	os.Exit(code)
}

// Heap gives the state's heap, for metrics, profiles, explanations and the live page. Any goroutine may use
// it, and so may the state's Go functions. It is nil if the state could not be made.
func (ls *LState) Heap() *tenure.Heap { return ls.m.heap }

func (ls *LState) Type() LValueType { return LTThread }
func (ls *LState) String() string   { return ls.link.describe(LTThread) }

// NewTable makes a table.
func (ls *LState) NewTable() *LTable { return &LTable{Metatable: LNil, home: ls.m} }

// CreateTable makes a table with room for a list and for other keys.
func (ls *LState) CreateTable(acap, hcap int) *LTable {
	const mostRoom = 1 << 12 // a script may have chosen the sizes
	tb := ls.NewTable()
	if acap > 0 {
		tb.list = make([]LValue, 0, min(acap, mostRoom))
	}
	if hcap > 0 {
		tb.entries = make([]entry, 0, min(hcap, mostRoom))
	}
	return tb
}

// NewUserData makes a userdata.
func (ls *LState) NewUserData() *LUserData { return &LUserData{Env: ls.environment(), Metatable: LNil} }

// environment gives that of the running Go function, or else the state's.
func (ls *LState) environment() *LTable {
	if ls.function != nil && ls.function.Env != nil {
		return ls.function.Env
	}
	return ls.Env
}
