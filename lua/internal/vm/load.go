package vm

import (
	"fmt"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/compiler"
	"github.com/tenure/tenure/lua/internal/syntax"
	"github.com/tenure/tenure/stats"
)

// meter charges the time and the Go memory of work on bytecode to the state.
type meter struct {
	s       *State
	charged stats.Bytes
}

func (m *meter) Charge(n int) error {
	m.s.Charge(stats.Bytes(n))
	m.charged += stats.Bytes(n)
	return nil
}

func (m *meter) Burn(steps int) error {
	m.s.Burn(steps)
	return nil
}

// release is deferred. It raises nothing, since an error may be unwinding.
func (m *meter) release() {
	s := m.s
	if m.charged == 0 || s.heapClosed {
		return
	}
	if s.catcher != 0 { // the frames that hold the memory are there until the panic is over
		s.unwoundCharge += m.charged
		return
	}
	if s.GoGarbage != nil {
		s.GoGarbage(m.charged)
	}
	_ = s.Collector().tryCollecting(func() error { return s.t.Uncharge(m.charged) }) // only a closed heap fails, and that is noted
}

const (
	// loadCost is the steps that even an empty chunk takes.
	loadCost = 500
	// mostCopiedSource is how much is quicker to copy than to pin. It fits the first slab, and so cannot collect.
	mostCopiedSource = 1 << 10
)

// Load compiles the string in the slot source, and pushes its main function, whose first upvalue is
// the table of globals. mode has 't' to allow text and 'b' to allow a binary chunk. A chunk that is
// not allowed or not valid is an error: a *syntax.Error for bad text. Running out of memory is
// raised. May collect.
func (s *State) Load(source, name Slot, mode string) error {
	text, chunkName := s.Get(source), s.Get(name)
	kind, isBinary := "text", bytecode.IsBinary(s.Bytes(text))
	if isBinary {
		kind = "binary"
	}
	if !strings.Contains(mode, kind[:1]) {
		return fmt.Errorf("attempt to load a %s chunk (mode is '%s')", kind, excerpt(mode))
	}
	s.Burn(loadCost)
	l, still := s.newLinker(chunkName), s.Bytes(text)
	defer l.release()
	if len(still) <= mostCopiedSource && !isBinary {
		still = bytecode.Clone(l.budget, still)
	} else {
		s.Pin(text)
		defer s.Unpin(text)
	}
	// The compiler needs only enough of the name for its messages.
	shortName := s.Text(chunkName)
	switch {
	case len(shortName) > maxExcerpt && shortName[0] == '@':
		shortName = "@" + shortName[len(shortName)-maxExcerpt:]
	case chunkName == text && !isBinary:
		shortName = textOf(still)
	default:
		shortName = excerpt(shortName)
	}
	if l.ownsCode = true; !isBinary {
		dialect := syntax.Standard
		if s.Gopher {
			dialect = syntax.Gopher
		} else if s.Compat {
			dialect = syntax.Compat
		}
		err := compiler.Stream(dialect, still, shortName, l.budget, l.take)
		l.finish(err == nil)
		return err
	}
	chunk, err := bytecode.Load(still, shortName, &l.workspace)
	if err == nil {
		l.linkChunk(chunk)
	}
	l.finish(err == nil)
	return err
}

// LoadChunk pushes the main function of a chunk that the host has compiled. May collect.
func (s *State) LoadChunk(chunk *bytecode.Chunk) {
	l := s.newLinker(Nil)
	defer l.release()
	l.linkChunk(chunk)
	l.finish(true)
}

// pushMain pushes a closure of a main function's code. May collect.
func (s *State) pushMain(code Value) {
	upvalues := int(*s.u8(addr(code) + codeUpvalues))
	closure := s.allocate(newClosure.WithLength(upvalues), &code)
	s.storeInNew(closure, closureCode, code)
	for i := range upvalues {
		cell := s.allocate(newCell, &closure)
		if i == 0 {
			s.storeInNew(cell, cellValue, s.Globals())
		}
		s.store(addr(closure)+closureCells+slots(i), cell)
	}
	s.Push(closure)
}

// Dump appends the binary chunk of the Lua function in a slot. May collect.
func (s *State) Dump(function Slot, strip bool, b *Buffer) {
	code := s.get(s.Get(function), closureCode)
	m := meter{s: s}
	defer m.release()
	_ = m.Charge(2 * s.length(s.get(code, codeSource))) // it raises its errors
	b.Add(bytecode.AppendHeader(nil, s.Text(s.get(code, codeSource)), strip))
	s.dumpCode(code, strip, b, &m)
}

func (s *State) dumpCode(code Value, strip bool, b *Buffer, m *meter) {
	n := s.length(s.get(code, codeRecord))
	if strip {
		_ = m.Charge(4 * n)
		b.Add(s.Debug().decode(code).AppendRecord(nil, true))
	} else {
		room := b.Room(n)
		b.Advance(copy(room, s.t.Bytes(s.get(code, codeRecord).Ref())))
	}
	for i := range s.length(s.get(code, codeChildren)) {
		s.dumpCode(s.get(s.get(code, codeChildren), listData+slots(i)), strip, b, m)
	}
}
