package compiler

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

func compile(t testing.TB, source string) *bytecode.Function {
	t.Helper()
	chunk, err := Compile([]byte(source), "=test", nil)
	if err == nil {
		err = bytecode.Verify(chunk.Main)
	}
	if err != nil {
		t.Fatalf("%.80q: %v", source, err)
	}
	return chunk.Main
}

// Each source is the body of a function of a, b and c. The code leaves out the last Return.
var generated = []struct{ name, source, code string }{
	{"arithmetic in place", "a = a + 1; b = 2 * b", "AddK 0 0 0 1; MulK 1 1 1 2"},
	{"folding", "local k <const> = 2^3; a = -k // 3 | 1 << 4", "LoadK 0 -3"},
	{"errors are not folded", "a = 1 // 0", "LoadK 3 1; IDivK 0 3 0 0"},
	{"zeros keep their sign", "a = 0.0; b = -0.0; c = 0", "LoadK 0 0f; LoadK 1 -0f; LoadK 2 0"},
	{"concatenation", "a = a .. b .. c", "Move 3 0; Move 4 1; Move 5 2; Concat 0 3 3"},
	{"default value", "a = a or {}", "Test 0 1 ->2; NewTable 0 0 #0"},
	{"destination written last", "a = b or a", "Test 1 0 ->3; Move 0 1; Return 0 1"},
	{"condition", "if a == nil or not (1 < b) then c = 1 end", "EqK 0 1 nil ->2; GtK 1 1 1 ->3; LoadK 2 1"},
	{"rotated loop", "while a < b do a = a + 1 end", "Jump ->2; AddK 0 0 0 1; Lt 0 1 1 ->1"},
	{"conditional break", "repeat if a then break end until b", "Test 0 1 ->2; Test 1 0 ->0"},
	{"empty loop", "for i = a, b do end", "Move 3 0; Move 4 1; LoadK 5 1; ForPrep 3 ->5; ForLoop 3 ->4"},
	{"record with room", "local t = {x = a}; t.y = b; t.x = c; t.y = a",
		`Move 3 0; NewRecord 3 3 1 "x" +1; SetField 3 1 "y"; SetField 3 2 "x"; SetField 3 0 "y"`},
	{"room through a call", "local t = a({}); t.x = b", `Move 3 0; NewTable 4 1 #0; Call 3 2 2; SetField 3 1 "x"`},
	{"repeated key", "a = {x = b, x = c}", `NewTable 3 2 #0; SetField 3 1 "x"; SetField 3 2 "x"; Move 0 3`},
	{"open list", "a = {b, c()}", "Move 3 1; Move 4 2; Call 4 1 0; NewList 0 3 0"},
	{"indexing", "a[1] = b[c]; a[b] = true", "GetIndex 3 1 2; SetInt 0 3 #1; SetIndexK 0 1 true"},
	{"key saved from a later target", "a[b], b = c, 1", "Move 3 1; Move 4 2; LoadK 1 1; SetIndex 0 3 4"},
	{"cell read late", "b = a + c(function() a = 1 end)",
		"NewCell 0 0; Move 3 2; Closure 4 #0; Call 3 2 2; GetCell 4 0; Add 1 4 3"},
	{"recursive function", "local function f() f() end", "LoadNil 3 1; NewCell 3 3; Closure 4 #0; SetCell 3 4"},
	{"tail call", "return a:m()", `Self 3 0 "m"; TailCall 3 2; Return 3 0`},
	{"no tail call before closing", "local x <close> = a; return b()",
		"Move 3 0; ToClose 3; Move 4 1; Call 4 1 0; Return 4 0"},
	{"goto closes", "::top:: local x <close> = a; goto top", "Move 3 0; ToClose 3; Close 3; Jump ->0"},
	{"generic loop closes", "for k in a do break end",
		"Move 3 0; LoadNil 4 3; IterPrep 3 ->4; Jump ->6; IterCall 3 1; IterLoop 3 ->3; Close 3"},
}

func TestGeneratesShortCode(t *testing.T) {
	for _, test := range generated {
		f := compile(t, "return function(a, b, c) "+test.source+" end").Children[0]
		var code []string
		for pc := range bytecode.PC(len(f.Code) - 1) {
			code = append(code, f.InstructionText(pc))
		}
		if got := strings.Join(code, "; "); got != test.code {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.code)
		}
	}
}

func TestLiveCountsOnlyRegistersInUse(t *testing.T) {
	f := compile(t, "local a = {} do local b = {} end a = f(a, g(...))")
	var live []uint8
	for _, in := range f.Code {
		live = append(live, in.Live)
	}
	if want := []uint8{0, 1, 1, 2, 3, 4, 4, 3, 2, 1}; !slices.Equal(live, want) {
		t.Errorf("got %v, want %v\n%s", live, want, f.Disassemble())
	}
}

func TestInstructionsHaveTheLinesOfCLua(t *testing.T) {
	for source, want := range map[string][]int32{
		"local b\na = b[1]\n+\nb[1]":                        {1, 3, 4, 3, 4},
		"a\n.\nx\n(\n23\n)":                                 {1, 3, 6, 4, 6},
		"if\nf()\nthen\na = 1\nend":                         {2, 3, 4, 5},
		"for k in\nx\ndo\nf()\nend":                         {2, 3, 4, 2, 5},
		"function a.b()\nend":                               {1, 2, 1, 2},
		"if nil then\na = 1\nend":                           {1, 2, 3},
		"for i = 1, 2 do\nf = function() return i end\nend": {1, 2, 1, 3},
	} {
		var lines []int32
		for _, in := range compile(t, source).Code {
			lines = append(lines, in.Line)
		}
		if lines = slices.Compact(lines); !slices.Equal(lines, want) {
			t.Errorf("%q: got %v, want %v", source, lines, want)
		}
	}
}

func TestCallsAreNamed(t *testing.T) {
	long := strings.Repeat("x", bytecode.MaxShortString+1)
	for source, want := range map[string]string{
		"f()":                                  "global f",
		"local _ENV = {}; f()":                 "global f",
		"a._ENV.f()":                           "field f",
		"local f; f()":                         "local f",
		"local f; g = function() f() end; f()": "local f",
		"_ENV()":                               "upvalue _ENV",
		"('s')()":                              "constant s",
		"a:m()":                                "method m",
		"a[1]()":                               "field integer index",
		"a[0]()":                               "field integer index",
		"a[b]()":                               "field ?",
		"(a or b)()":                           " ",
		"f(a or b)":                            "global f",
		"f()()":                                " ",
		"local a = b + 1":                      "metamethod add",
		long + "()":                            "global " + long,
		"local a; a." + long + "()":            "field " + long,
		"local a; a:" + long + "()":            "method " + long,
	} {
		f := compile(t, source)
		if kind, name := f.DescribeCall(bytecode.PC(len(f.Code) - 2)); kind+" "+name != want {
			t.Errorf("%q: got %q %q, want %q", source, kind, name, want)
		}
	}
}

func TestLocalsAreListedInOrder(t *testing.T) {
	f := compile(t, "local a; do local gone end; local k <const> = 1; for i = 1, 2 do f() end")
	pc := bytecode.PC(slices.IndexFunc(f.Code, func(in instruction) bool { return in.Op == bytecode.Call }))
	var names []string
	for local, ok := f.LocalAt(1, pc); ok; local, ok = f.LocalAt(len(names)+1, pc) {
		names = append(names, local.Name)
	}
	if got, want := strings.Join(names, ","), "a,(for state),(for state),(for state),i"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompilesTheOfficialSuite(t *testing.T) {
	suite := os.Getenv("LUA_SUITE")
	if suite == "" {
		t.Skip("LUA_SUITE is not set")
	}
	files, err := fs.Glob(os.DirFS(suite), "*.lua")
	if err != nil || len(files) == 0 {
		t.Fatalf("no Lua files in %s: %v", suite, err)
	}
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join(suite, file))
		if err != nil {
			t.Fatal(err)
		}
		if source[0] == '#' {
			copy(source, "--")
		}
		compile(t, string(source))
	}
}

func FuzzCompile(f *testing.F) {
	for _, test := range generated {
		f.Add("local a, b, c = ... " + test.source)
	}
	f.Add("x = '\\u{7FF}\\z \\x41\\65' .. [==[\r\n]]]==] --[[ ]] .. 0x.8p1")
	f.Add("do goto e; local x <close> = 1 ::e:: end while 1 do local y; f = function() return y end end")
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := Compile([]byte(source), "=fuzz", nil)
		if err == nil {
			err = bytecode.Verify(chunk.Main)
		}
		if syntaxError := new(syntax.Error); err != nil && !errors.As(err, &syntaxError) {
			t.Fatal(err)
		}
	})
}
