package vm

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

// A prototype is a code block, and so never moves.

// Record lends a prototype's bytecode.
func (s Saving) Record(prototype Value) []byte { return s.t.Bytes(s.get(prototype, codeRecord).Ref()) }

// Source gives the name of a prototype's chunk.
func (s Saving) Source(prototype Value) Value { return s.get(prototype, codeSource) }

// Label lends the name that profiles give a prototype.
func (s Saving) Label(prototype Value) []byte { return s.nameOfCode(prototype) }

// Children lends the prototypes that are defined in one.
func (s Saving) Children(prototype Value) []Value {
	children := s.get(prototype, codeChildren)
	return s.values(addr(children)+listData, s.length(children))
}

// Literals gives the long strings that a prototype's code holds, each once. Other objects may share them.
func (s Saving) Literals(prototype Value) (literals []Value) {
	var seen map[Value]bool
	for pc := addr(prototype) + codeStream; s.holds(prototype, pc); pc += s.instruction(pc).size() {
		if s.instruction(pc).size() != 2*word {
			continue
		}
		if k := s.load(pc + word); s.tagOf(k) == tagLongString && !seen[k] {
			if seen == nil {
				seen = map[Value]bool{}
			}
			literals, seen[k] = append(literals, k), true
		}
	}
	return literals
}

// Linker rebuilds prototypes, each after its children.
type Linker struct {
	Saving
	orphans map[Value]orphan
}

// orphan is a prototype that is not yet another's child.
type orphan struct {
	captures []uint16
	depth    int
}

// PrototypeParts says where the parts of a prototype are among the thread's roots. They are of the right kinds.
type PrototypeParts struct {
	Source             raw.Root // a string
	Record             raw.Root // from NewRecord
	Children, Literals []raw.Root
	Label              string
}

// NewRecord makes an object of n bytes, for the caller to fill with bytecode. May collect.
func (s Saving) NewRecord(n int) Value { return s.allocate(newBytes.WithLength(n)) }

// Link verifies a record, and gives its prototype. May collect.
func (k *Linker) Link(parts PrototypeParts) (Value, error) {
	s, record := k.State, k.t.Root(parts.Record)
	s.Pin(record)
	defer s.Unpin(record)
	l := s.newLinker(s.t.Root(parts.Source))
	defer l.release()
	if err := k.shareLiterals(&l.linker, parts.Literals, s.length(record)); err != nil {
		return Nil, err
	}
	made, children := orphan{}, make([][]uint16, len(parts.Children))
	for i, at := range parts.Children {
		child, ok := k.orphans[s.t.Root(at)]
		if !ok || child.depth == bytecode.MaxNesting {
			return Nil, errors.New("a function has two parents, or nests too deeply")
		}
		delete(k.orphans, s.t.Root(at))
		children[i], made.depth = child.captures, max(made.depth, child.depth+1)
		l.captures = bytecode.Append(l.budget, l.captures, child.captures...)
		s.t.PushRoot(s.t.Root(at))
	}
	f, err := bytecode.LoadRecord(s.t.Bytes(record.Ref()), l.budget, len(children), func(i int) []bytecode.Upvalue {
		upvalues := bytecode.Make[bytecode.Upvalue](l.budget, len(children[i]))
		for j, capture := range children[i] {
			upvalues[j] = bytecode.Upvalue{InRegister: capture&capturedRegister != 0, Index: uint8(capture)}
		}
		return upvalues
	})
	if err != nil {
		return Nil, err
	}
	l.ownsCode, l.given = true, record
	l.link(f)
	code := s.t.Root(s.t.NextRoot() - 1)
	if parts.Label != "" {
		s.nameCode(code, parts.Label)
	}
	if made.captures = slices.Clone(l.captures); k.orphans == nil {
		k.orphans = map[Value]orphan{}
	}
	k.orphans[code] = made
	s.t.TruncateRoots(l.source)
	return code, nil
}

// shareLiterals has the linker take these strings for the constants that equal them. May collect.
func (k *Linker) shareLiterals(l *linker, literals []raw.Root, recordSize int) error {
	if len(literals) > 0 {
		k.t.SetRoot(l.longs, k.Tables().NewDictionary(1))
	}
	for _, at := range literals {
		literal := k.t.Root(at)
		if recordSize -= k.length(literal); recordSize < 0 || k.tagOf(literal) != tagLongString {
			return errors.New("a function's literals are not in its code")
		}
		k.Tables().RawSet(k.t.Root(l.longs), literal, literal)
	}
	return nil
}

// Positions converts between program counters and the numbers of instructions in bytecode.
type Positions struct {
	Saving
	long  map[Value][]uint32
	last  Value // the prototype that short is for
	short []uint32
}

// starts gives the offset in the stream of each of a prototype's instructions.
func (p *Positions) starts(code Value) []uint32 {
	const longCode = 128
	if code == p.last {
		return p.short
	} else if starts := p.long[code]; starts != nil {
		return starts
	}
	var starts []uint32
	if p.length(code) < longCode {
		starts = p.short[:0]
	}
	starts = slices.Grow(starts, p.length(code))
	for pc := addr(code) + codeStream; p.holds(code, pc); pc += p.instruction(pc).size() {
		starts = append(starts, uint32(pc-addr(code)-codeStream))
	}
	switch {
	case p.length(code) < longCode:
		p.last, p.short = code, starts
	case p.long == nil:
		p.long = map[Value][]uint32{code: starts}
	default:
		p.long[code] = starts
	}
	return starts
}

// numberAt gives the instruction that holds the word at pc, or else the first.
func (p *Positions) numberAt(code Value, pc addr) int {
	if !p.holds(code, pc) {
		return 0
	}
	after, _ := slices.BinarySearch(p.starts(code), uint32(pc-addr(code)-codeStream)+1)
	return after - 1
}

func (p *Positions) addressOf(code Value, instruction int) (addr, error) {
	starts := p.starts(code)
	if instruction >= len(starts) {
		return 0, errors.New("a position is outside its function")
	}
	return addr(code) + codeStream + addr(starts[instruction]), nil
}

// Lookups is what a script has paid for of the names in its error messages, and need not again: see decodings.
type Lookups struct {
	Decoded [2]Value // prototypes, or nil
	Names   []Lookup
	Bytes   int
}

// Lookup is the name that an operand of an instruction has been found to have.
type Lookup struct {
	Prototype     Value
	Instruction   int
	Source, Index uint8
	Kind, Name    string
}

// MaxLookups bounds Lookups.Names.
const MaxLookups = maxOriginBytes/originSize + 2

// Lookups gives those that concern the prototypes that each visits. The Names are in no order.
func (p *Positions) Lookups(each func(visit func(prototype Value))) Lookups {
	known := Lookups{Bytes: p.originBytes}
	if p.decoded.code|p.decodedSmall.code == Nil && len(p.origins) == 0 {
		return known
	}
	var codes []Value
	each(func(code Value) { codes = append(codes, code) })
	slices.Sort(codes)
	for i, code := range [...]Value{p.decodedSmall.code, p.decoded.code} {
		if _, isSaved := slices.BinarySearch(codes, code); isSaved {
			known.Decoded[i] = code
		}
	}
	for key, o := range p.origins {
		after, _ := slices.BinarySearchFunc(codes, key.pc, func(code Value, pc addr) int { return cmp.Compare(addr(code), pc) })
		if after > 0 && p.holds(codes[after-1], key.pc) {
			code := codes[after-1]
			known.Names = append(known.Names, Lookup{code, p.numberAt(code, key.pc), uint8(key.of.source), key.of.index, o.kind, o.name})
		}
	}
	return known
}

// SetLookups comes after the last Link.
func (p *Positions) SetLookups(known Lookups) error {
	for _, code := range known.Decoded {
		if code != Nil {
			d := p.Debug().decodingFor(code)
			d.code, d.function = code, nil
		}
	}
	if p.originBytes = known.Bytes; known.Bytes > 0 {
		p.origins = map[originKey]origin{}
	}
	for _, name := range known.Names {
		pc, err := p.addressOf(name.Prototype, name.Instruction)
		if err != nil || p.origins == nil {
			return errors.New("a name belongs to no instruction")
		}
		p.origins[originKey{pc, operand{operandSource(name.Source), name.Index}}] = origin{excerpt(name.Kind), excerpt(name.Name)}
	}
	return nil
}
