package main

import (
	"errors"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// opcode is what an instruction does. Its operand is n.
type opcode uint8

const (
	opInt        opcode = iota // push n
	opNil                      // push nil
	opLoad                     // push local n
	opStore                    // pop into local n
	opAdd                      // pop two integers, and push their sum
	opPair                     // pop a tail and a head, and push a pair
	opSplit                    // pop a pair, and push its head and its tail
	opJumpIfZero               // pop, and go to instruction n if that was 0 or nil
	opCall                     // call function n, which shares the operand stack
	opReturn
)

type instruction struct {
	op opcode
	n  int32
}

// function is code that the machine trusts, as it would a compiler's.
type function struct {
	locals int
	code   []instruction
}

var (
	pairType   = tenure.MustType(tenure.TypeSpec{Name: "pair", Slots: []string{"head", "tail"}})
	pair       = raw.BlueprintOf(pairType)
	head, tail = raw.OffsetOf(pairType, "head"), raw.OffsetOf(pairType, "tail")

	// A code block's tail holds its instructions, as integers.
	blockType   = tenure.MustType(tenure.TypeSpec{Name: "code block", Words: []string{"locals"}, Tail: tenure.SlotsTail})
	blockLocals = raw.OffsetOf(blockType, "locals")
	blockCode   = raw.TailOffset(blockType)

	errOverflow = errors.New("the operand stack is full")
)

// machine keeps its roots in three ways. Locals are on a context's value stack, which is precise.
// Operands are in a Go array that is scanned conservatively, so what they refer to does not move.
// Code blocks are kept by handles, and never move, so the call stack holds bare addresses in them.
type machine struct {
	thread   *raw.Thread
	blocks   []raw.Ref
	operands [64]raw.Value
	height   int
}

func newMachine(t *raw.Thread, program []function) (*machine, error) {
	m := &machine{thread: t}
	for _, f := range program {
		block, err := t.NewCode(raw.BlueprintOf(blockType).WithLength(len(f.code)))
		if err != nil {
			return nil, err
		}
		*t.Word(block, blockLocals) = uint64(f.locals)
		for i, in := range f.code {
			t.Init(block, blockCode.Plus(i), raw.Int(int64(in.n)<<8|int64(in.op)))
		}
		t.NewHandle(block.Value(), "program")
		m.blocks = append(m.blocks, block)
	}
	ctx, err := t.NewContext()
	if err != nil {
		return nil, err
	}
	t.SetCurrent(ctx)
	// Words above the height go stale. That is allowed: at worst one pins some garbage.
	_, err = t.AddRange(stats.PinStack, m.operands[:])
	return m, err
}

func (m *machine) push(v raw.Value) {
	m.operands[m.height] = v
	m.height++
}

func (m *machine) pop() raw.Value {
	m.height--
	return m.operands[m.height]
}

// frame is a running function.
type frame struct {
	block    raw.Ref
	pc, base int
}

const frameWords = 3

// run calls function 0 with one operand, and gives the one that it leaves. May collect.
func (m *machine) run(argument raw.Value) (raw.Value, error) {
	t := m.thread
	m.push(argument)
	f, err := m.call(frame{}, 0)
	for err == nil && f.block != 0 {
		if m.height+1 >= len(m.operands) {
			return raw.Nil, errOverflow
		}
		word := t.Load(f.block, blockCode.Plus(f.pc)).Int()
		f.pc++
		switch n := int(word >> 8); opcode(word) {
		case opInt:
			m.push(raw.Int(int64(n)))
		case opNil:
			m.push(raw.Nil)
		case opLoad:
			m.push(t.Values(t.Context(t.Current()))[f.base+n])
		case opStore:
			t.Values(t.Context(t.Current()))[f.base+n] = m.pop()
		case opAdd:
			m.push(raw.Int(m.pop().Int() + m.pop().Int()))
		case opPair:
			err = m.makePair()
		case opSplit:
			p := m.pop().Ref()
			m.push(t.Load(p, head))
			m.push(t.Load(p, tail))
		case opJumpIfZero:
			if v := m.pop(); v == raw.Nil || v == raw.Int(0) {
				f.pc = n
				_, err = t.Poll()
			}
		case opCall:
			f, err = m.call(f, n)
		case opReturn:
			f = m.leave(f)
		}
	}
	if err != nil {
		return raw.Nil, err
	}
	return m.pop(), nil
}

// makePair holds bare references across an allocation, which only their pins make safe. May collect.
func (m *machine) makePair() error {
	first, rest := m.operands[m.height-2], m.operands[m.height-1]
	p, err := m.thread.New(pair)
	if err != nil {
		return err
	}
	m.thread.Init(p, head, first)
	m.thread.Init(p, tail, rest)
	m.height -= 2
	m.push(p.Value())
	return nil
}

// call saves the caller's frame, and gives the callee's. May collect.
func (m *machine) call(caller frame, function int) (frame, error) {
	t, block := m.thread, m.blocks[function]
	c := t.Context(t.Current())
	base, calls := c.Top(), c.CallTop()
	top := base + int(*t.Word(block, blockLocals))
	ctx, err := t.ReserveCalls(t.Current(), calls+frameWords)
	if err != nil {
		return caller, err
	}
	c = t.Context(ctx) // it may have moved
	copy(t.Calls(c)[calls:], []uint64{uint64(caller.block), uint64(caller.pc), uint64(caller.base)})
	c.SetCallTop(calls + frameWords)
	if ctx, err = t.Expose(ctx, top); err != nil {
		return caller, err
	}
	c = t.Context(ctx)
	clear(t.Values(c)[base:top])
	c.SetTop(top)
	c.SetFloor(base) // young collections need not scan the callers' locals again
	return frame{block: block, base: base}, nil
}

func (m *machine) leave(callee frame) frame {
	c := m.thread.Context(m.thread.Current())
	calls := c.CallTop() - frameWords
	saved := m.thread.Calls(c)[calls:]
	caller := frame{raw.Ref(saved[0]), int(saved[1]), int(saved[2])}
	c.SetCallTop(calls)
	c.SetFloor(caller.base)
	c.SetTop(callee.base)
	return caller
}
