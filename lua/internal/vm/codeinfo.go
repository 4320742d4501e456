package vm

import (
	"encoding/binary"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// A code block's info is bytes: the width of a line; for each word of the stream, the registers in use; for
// each, its line; and last the function's name. A line of one or two bytes counts from the one before the
// function's, and one of four from the start of the chunk. Zero is no line.
const (
	bytesData addr = 8
	infoWidth      = bytesData
	infoLive       = infoWidth + 1
)

// lineSpan gives how far the lines of f's code reach past its first.
func lineSpan(f *bytecode.Function) (span uint32) {
	for i := range f.Code {
		if line := f.Code[i].Line; line != 0 {
			span = max(span, uint32(line-f.Line))
		}
	}
	return span
}

// newInfo makes the info for a function, with no name. May collect.
func (s *State) newInfo(span uint32, words int) Value {
	width := 1 << (b2i(span >= 1<<8-1) + b2i(span >= 1<<16-1))
	info := s.allocate(newBytes.WithLength(1 + words*(1+width)))
	*s.u8(addr(info) + infoWidth) = uint8(width)
	return info
}

// describeWords notes the line and the live registers of an instruction, for its n words from pc.
func (m memory) describeWords(code Value, pc addr, n int, in *bytecode.Instruction) {
	lines, line, live := m.linesOf(code), uint32(in.Line), m.bytes(m.livePlace(code, pc), n)
	if line != 0 {
		line -= lines.origin
	}
	at := lines.first + pc/word*lines.width
	for i := range live {
		live[i] = in.Live
		for shift := addr(0); shift < 8*lines.width; shift, at = shift+8, at+1 {
			*m.u8(at) = byte(line >> (shift & 31))
		}
	}
}

// lineTable finds the lines of a block, until the next collection.
type lineTable struct {
	first  addr // where the line of a word at address 0 would be
	width  addr
	origin uint32
}

func (m memory) linesOf(code Value) lineTable {
	info := m.get(code, codeInfo)
	width := addr(*m.u8(addr(info) + infoWidth))
	lines := lineTable{first: addr(info) + infoLive + addr(m.length(code)) - (addr(code)+codeStream)/word*width, width: width}
	if width < 4 {
		lines.origin = *m.u32(addr(code) + codeLines) - 1
	}
	return lines
}

func (m memory) lineIn(lines lineTable, pc addr) uint32 {
	// The four bytes that end with the line's last lie within the info, if only in its header.
	line := binary.LittleEndian.Uint32((*[4]byte)(m.bytes(lines.first+(pc/word+1)*lines.width-4, 4))[:]) >> ((32 - 8*lines.width) % 32)
	if line != 0 {
		line += lines.origin
	}
	return line
}

// lineAt gives the line of the word at pc, or 0.
func (m memory) lineAt(code Value, pc addr) uint32 { return m.lineIn(m.linesOf(code), pc) }

// liveAt points to the number of registers in use at pc.
func (m memory) liveAt(code Value, pc addr) *uint8 { return m.u8(m.livePlace(code, pc)) }

func (m memory) livePlace(code Value, pc addr) addr {
	return addr(m.get(code, codeInfo)) + infoLive + (pc-addr(code)-codeStream)/word
}

// nameOfCode lends the name of a block, which only the profiler shows.
func (m memory) nameOfCode(code Value) []byte {
	info := m.get(code, codeInfo)
	return m.bytes(addr(info)+infoLive, m.length(info)-1)[m.length(code)*(1+int(m.linesOf(code).width)):]
}

// nameCode gives a name to a block that has none. May collect.
func (s *State) nameCode(code Value, name string) {
	if len(s.nameOfCode(code)) > 0 {
		return
	}
	size := s.length(s.get(code, codeInfo)) + len(name)
	s.store(addr(code)+codeInfo, s.extend(s.get(code, codeInfo), size, size))
	copy(s.nameOfCode(code), name)
}
