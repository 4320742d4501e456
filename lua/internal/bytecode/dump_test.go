package bytecode_test

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/compiler"
)

const sample = `
local t <close> = {x = 1.5, y = "text"}
for k, v in pairs {-1, true, ...} do
	for i = 1, k do t[i] = function(a) return t:m(a .. v, i < 3) end end
end
return {0, n = 1, f()}`

func compileSample(t testing.TB) *bytecode.Chunk {
	chunk, err := compiler.Compile([]byte(sample), "@sample.lua", nil)
	if err != nil {
		t.Fatal(err)
	}
	return chunk
}

func appendTree(dst []byte, f *bytecode.Function, strip bool) []byte {
	dst = f.AppendRecord(dst, strip)
	for _, child := range f.Children {
		dst = appendTree(dst, child, strip)
	}
	return dst
}

func dump(chunk *bytecode.Chunk, strip bool) []byte {
	return appendTree(bytecode.AppendHeader(nil, chunk.Source, strip), chunk.Main, strip)
}

func TestDumpsLoadUnchanged(t *testing.T) {
	chunk := compileSample(t)
	data := dump(chunk, false)
	loaded, err := bytecode.Load(data, "=dump", nil)
	if !bytecode.IsBinary(data) || err != nil {
		t.Fatalf("not loaded: %v", err)
	}
	clear(data)
	if !reflect.DeepEqual(loaded, chunk) {
		t.Errorf("got\n%s\nwant\n%s", loaded.Main.Disassemble(), chunk.Main.Disassemble())
	}
}

func TestRecordsLeaveOutChildren(t *testing.T) {
	want := *compileSample(t).Main
	record := want.AppendRecord(nil, false)
	if most := want.MaxRecordSize(); len(record) > most {
		t.Errorf("a record of %d bytes, for a bound of %d", len(record), most)
	}
	got, err := bytecode.DecodeRecord(record, nil)
	want.Children = []*bytecode.Function{nil}
	if err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStrippingRemovesNamesAndLines(t *testing.T) {
	chunk, err := bytecode.Load(dump(compileSample(t), true), "=dump", nil)
	if err != nil {
		t.Fatal(err)
	}
	f := chunk.Main.Children[0]
	if chunk.Source != "=?" || f.Line != 4 || f.Code[0].Line != 0 || f.Locals != nil || f.Upvalues[0].Name != "" {
		t.Errorf("got %q, %+v", chunk.Source, f)
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	data := dump(compileSample(t), false)
	for n := range data {
		_, err := bytecode.Load(data[:n], "@file", nil)
		if err == nil || err.Error() != "file: bad binary format (truncated chunk)" {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
}

func TestCLuaDumpsAreRefusedByName(t *testing.T) {
	data := append(dump(compileSample(t), false)[:31], "\x01\x83=s\x80\x80\x00\x01\x02"...)
	if _, err := bytecode.Load(data, "=luac.out", nil); err == nil || !strings.Contains(err.Error(), "another Lua") {
		t.Errorf("got %v", err)
	}
}

func TestNestingIsBounded(t *testing.T) {
	f := bytecode.Function{Code: []bytecode.Instruction{{Op: bytecode.Return, B: 1}}, Children: []*bytecode.Function{nil}}
	data := append(bytecode.AppendHeader(nil, "", false), bytes.Repeat(f.AppendRecord(nil, false), 1000)...)
	if _, err := bytecode.Load(data, "=deep", nil); err == nil || !strings.Contains(err.Error(), "nest too deeply") {
		t.Errorf("got %v", err)
	}
}

var errFull = errors.New("full")

// allowance is a meter of the bytes that are left.
type allowance int

func (a *allowance) Burn(int) error { return nil }

func (a *allowance) Charge(bytes int) error {
	if *a -= allowance(bytes); *a < 0 {
		return errFull
	}
	return nil
}

func TestMeterErrorsAreUnchanged(t *testing.T) {
	_, err := bytecode.Load(dump(compileSample(t), false), "=dump", new(allowance))
	if !errors.Is(err, errFull) || err.Error() != errFull.Error() {
		t.Errorf("got %v", err)
	}
}

// loadDamaged checks that loading takes memory in proportion, and that whatever loads can be described.
func loadDamaged(t *testing.T, data []byte) {
	limit := allowance(64*len(data) + 16384)
	chunk, err := bytecode.Load(data, "=damaged", &limit)
	if errors.Is(err, errFull) {
		t.Fatalf("%d bytes took too much memory", len(data))
	}
	if err != nil {
		return
	}
	if err := bytecode.Verify(chunk.Main); err != nil {
		t.Fatal(err)
	}
	for pc, in := range chunk.Main.Code {
		chunk.Main.InstructionText(bytecode.PC(pc))
		chunk.Main.DescribeCall(bytecode.PC(pc))
		chunk.Main.DescribeRegister(bytecode.PC(pc), in.B)
	}
}

func TestDamageToAnyByteIsSurvived(t *testing.T) {
	data := dump(compileSample(t), false)
	for i := range data {
		for _, mask := range []byte{1, 2, 4, 8, 16, 32, 64, 128, 255} {
			data[i] ^= mask
			loadDamaged(t, data)
			data[i] ^= mask
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(dump(compileSample(f), false))
	f.Add(dump(compileSample(f), true))
	f.Fuzz(loadDamaged)
}

func TestVariablesAreFoundPastTheCode(t *testing.T) {
	main := compileSample(t).Main
	for _, f := range []*bytecode.Function{main, main.Children[0]} {
		record := f.AppendRecord(nil, false)
		upvalues, locals, err := bytecode.DecodeVariables(record)
		if err != nil || !reflect.DeepEqual(upvalues, f.Upvalues) || !reflect.DeepEqual(locals, f.Locals) {
			t.Errorf("got %v, %v and %v", upvalues, locals, err)
		}
		for n := range len(record) / 2 {
			if _, _, err := bytecode.DecodeVariables(record[:n]); err == nil {
				t.Errorf("%d bytes of a record are taken for all", n)
			}
		}
	}
}
