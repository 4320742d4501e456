package lua

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/gopher-lua/parse"
)

func exportedBy(t *testing.T, pkg string) map[string]bool {
	out, err := exec.Command("go", "list", "-f", "{{.Dir}}{{range .GoFiles}}\n{{.}}{{end}}", pkg).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines, names := strings.Split(strings.TrimSpace(string(out)), "\n"), map[string]bool{}
	for _, name := range lines[1:] {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(lines[0], name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for name := range file.Scope.Objects {
			names[name] = ast.IsExported(name)
		}
	}
	return names
}

func TestEveryNameIsForwarded(t *testing.T) {
	for _, pkg := range []string{"", "/ast", "/parse"} {
		here := exportedBy(t, "github.com/yuin/gopher-lua"+pkg)
		for name, isExported := range exportedBy(t, "github.com/tenure/tenure/lua/gopher"+pkg) {
			if isExported && !here[name] && name != "ReadPathsFrom" {
				t.Errorf("%s%s is missing", pkg, name)
			}
		}
	}
}

func TestThePackagesVariablesTakeEffect(t *testing.T) {
	defer func(path string, calls int) { LuaPathDefault, CallStackSize = path, calls }(LuaPathDefault, CallStackSize)
	LuaPathDefault, CallStackSize = "?.script", 20
	t.Setenv(LuaPath, "")
	chunk, err := parse.Parse(strings.NewReader(`
		local function down(n) if n > 0 then down(n - 1) end end
		return package.path, (pcall(down, 30))`), "probe")
	if err != nil {
		t.Fatal(err)
	}
	proto, err := Compile(chunk, "probe")
	if err != nil {
		t.Fatal(err)
	}
	L := NewState(Options{MaxHeap: 1 << 20})
	defer L.Close()
	L.Push(L.NewFunctionFromProto(proto))
	if err := L.PCall(0, 2, nil); err != nil || L.Get(1) != LString("?.script") || L.Get(2) != LFalse {
		t.Errorf("got %v, %v, %v", L.Get(1), L.Get(2), err)
	}
}
