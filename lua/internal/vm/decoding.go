package vm

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/stats"
)

// decodings is what the state remembers of bytecode, which only names are taken from. It goes by the addresses
// of code, so linking forgets it: a new block may take a dead one's place.
type decodings struct {
	decoded, decodedSmall decodedFunction
	origins               map[originKey]origin
	originBytes           int
}

func (d *decodings) forgetDecoded() {
	d.decoded.code, d.decodedSmall.code, d.origins, d.originBytes = Nil, Nil, nil, 0
}

// decodedFunction is the last function, among the small or the large, whose bytecode was needed for a name.
type decodedFunction struct {
	function *bytecode.Function // a large one is dropped after a collection, and decoded again for no fuel
	ends     []uint32           // of its instructions within the block, once they are needed
	code     Value
	epoch    uint64 // when it was decoded
	charge   stats.Bytes
}

// A decoded function takes about decodedRatio times its record. Small ones go uncharged, so that
// reporting an error needs no room in the heap.
const (
	decodedRatio   = 13
	freeDecodeSize = 8 * tenure.KiB
)

func (s Debug) recordSize(code Value) stats.Bytes {
	return stats.Bytes(s.length(s.get(code, codeRecord)))
}

func (s Debug) decodingFor(code Value) *decodedFunction {
	if s.recordSize(code) > freeDecodeSize {
		return &s.decoded
	}
	return &s.decodedSmall
}

// decode gives the bytecode of a reachable code block, without its children. May collect.
func (s Debug) decode(code Value) *bytecode.Function {
	d, size := s.decodingFor(code), s.recordSize(code)
	if d.code != code {
		s.fuel -= int64(size) * word
	} else if d.function != nil {
		return d.function
	}
	if size > freeDecodeSize {
		s.dropDecoded()
		s.Charge(decodedRatio * size)
		s.dropDecoded() // that of a finalizer, in a relief
		d.charge = decodedRatio * size
	}
	f, err := bytecode.DecodeRecord(s.t.Bytes(s.get(code, codeRecord).Ref()), nil)
	if err != nil {
		s.Abort(errors.Join(tenure.ErrCorrupt, err))
	}
	d.function, d.ends, d.code, d.epoch = f, d.ends[:0], code, s.epoch
	return f
}

// May collect.
func (s Debug) dropDecoded() {
	m := meter{s: s.State, charged: s.decoded.charge}
	s.decoded.function, s.decoded.ends, s.decoded.charge = nil, nil, 0
	m.release()
}

// decodeAt is decode, with the index of the instruction that holds the word at pc. May collect.
func (s Debug) decodeAt(code Value, pc addr) (*bytecode.Function, bytecode.PC) {
	f, d := s.decode(code), s.decodingFor(code)
	if len(d.ends) == 0 {
		d.ends = slices.Grow(d.ends, len(f.Code))
		for a := addr(code) + codeStream; len(d.ends) < len(f.Code); {
			a += s.instruction(a).size()
			d.ends = append(d.ends, uint32(a-addr(code)))
		}
	}
	n, _ := slices.BinarySearch(d.ends, uint32(pc-addr(code))+1)
	return f, bytecode.PC(n)
}

// origin says where a value came from, as bytecode.DescribeRegister does.
type origin struct{ kind, name string }

// originKey is a value that an instruction uses.
type originKey struct {
	pc addr
	of operand
}

// The origins of the latest errors are kept, so that failing again costs nothing of a function's length. Their
// bytes are few enough to go uncharged, and whether they fit depends only on what the script has done.
const (
	maxOriginBytes = 32 << 10
	originSize     = 96
)

// originOf describes an operand of the instruction that holds the word at pc. May collect.
func (s Debug) originOf(code Value, pc addr, of operand) origin {
	key := originKey{pc, of}
	if known, ok := s.origins[key]; ok {
		return known
	}
	var o origin
	f, at := s.decodeAt(code, pc)
	switch s.fuel -= int64(at); of.source {
	case fromRegister:
		o.kind, o.name = f.DescribeRegister(at, of.index)
	case fromUpvalue:
		o.kind, o.name = "upvalue", cmp.Or(f.Upvalues[of.index].Name, "?")
	default:
		o.kind, o.name = f.DescribeCall(at)
	}
	o.name = excerpt(o.name)
	if s.origins == nil || s.originBytes > maxOriginBytes {
		s.origins, s.originBytes = map[originKey]origin{}, 0
	}
	s.origins[key] = o
	s.originBytes += originSize + len(o.name)
	return o
}
