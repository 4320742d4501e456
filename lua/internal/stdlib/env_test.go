package stdlib_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/stdlib"
)

func TestCloneHasItsOwnStreamsAndTheTemplatesGrants(t *testing.T) {
	var original, output strings.Builder
	template := start(t, roomy, stdlib.Options{Grants: stdlib.GrantBinaryChunks, Compat: true})
	template.env.Stdout = &original
	template.run(`out = io.stdout print("template")`)
	image, err := template.Image()
	must(t, err)
	m, err := clone(t, image, roomy)
	must(t, err)
	m.env.Stdin, m.env.Stdout, m.env.Stderr = strings.NewReader("input\n"), &output, &output
	m.run(`out:write(io.read(), " ") warn("@on") warn("a", "b") io.write(tostring(load(string.dump(function() return 4 / 2 end))()))`)
	m.close()
	if got := original.String() + output.String(); got != "template\ninput Lua warning: ab\n2" {
		t.Errorf("the output is %q", got)
	}
}

func TestOpenFileCannotBeCloned(t *testing.T) {
	template := start(t, roomy, everything)
	template.run(`f = io.tmpfile()`)
	image, err := template.Image()
	must(t, err)
	if _, err := clone(t, image, roomy); err == nil || !strings.Contains(err.Error(), "open file") {
		t.Errorf("the error is %v", err)
	}
}

func TestFilesAreChargedUntilClosedOrCollected(t *testing.T) {
	m := start(t, roomy, everything)
	before := m.charged()
	m.run(`files = {} for i = 1, 40 do files[i] = io.tmpfile() end`)
	if got := m.charged() - before; got < 40*8<<10 {
		t.Errorf("40 files are charged %v", got)
	}
	m.run(`for i = 1, 20 do files[i]:close() io.open(DIRECTORY .. "/absent") end files = nil`)
	if after := m.charged(); after >= before+8<<10 {
		t.Errorf("the charge went from %v to %v", before, after)
	}
}

func TestCloseFlushesFilesLeftOpen(t *testing.T) {
	m, path := start(t, roomy, everything), filepath.Join(t.TempDir(), "kept")
	m.run(`f = io.open([[` + path + `]], "w"):write("kept")`)
	must(t, m.env.Close(t.Context()))
	m.run(`same(io.type(f), "closed file")`)
	if got, err := os.ReadFile(path); string(got) != "kept" {
		t.Errorf("the file holds %q: %v", got, err)
	}
}

func TestEachGrantAddsOnlyItsOwn(t *testing.T) {
	probes := map[stdlib.Grant]string{
		stdlib.GrantFiles:        "io.open or io.lines or io.input or io.output or io.tmpfile or dofile or loadfile or os.remove or os.rename or os.tmpname",
		stdlib.GrantProcesses:    "io.popen or os.execute",
		stdlib.GrantEnvironment:  "os.getenv",
		stdlib.GrantExit:         "os.exit",
		stdlib.GrantDebug:        "debug.getinfo or debug.sethook or debug.getregistry",
		stdlib.GrantBinaryChunks: "load(string.dump(function() end))",
		stdlib.GrantSearchers:    "package.loadlib or package.searchpath or package.searchers[3]",
	}
	for grant, probe := range probes {
		start(t, roomy, stdlib.Options{Grants: grant}).run("assert(" + probe + ")")
		start(t, roomy, stdlib.Options{Grants: stdlib.GrantAll &^ grant}).run("assert(not (" + probe + "))")
	}
}

func TestFileOfMostOfTheLimitCanBeReadWhole(t *testing.T) {
	start(t, roomy, everything).run(`
		local f, piece = io.tmpfile(), ("x"):rep(1 << 10)
		for i = 1, 11 << 10 do f:write(piece) end
		f:seek("set", 1)
		same(#f:read("a"), (11 << 20) - 1)`)
}
