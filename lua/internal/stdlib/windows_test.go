//go:build windows

package stdlib_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesAndProcessesAreTextUnlessOpenedAsBinary(t *testing.T) {
	start(t, roomy, everything).run(`
		local name = DIRECTORY .. "/text"
		local function read(mode, ...) local f <close> = assert(io.open(name, mode)) return f:read(...) end
		assert(io.open(name, "w")):write("a\n1\nb\r"):close()
		same(read("rb", "a"), "a\r\n1\r\nb\r")
		same(joined(read("r", "l", "n", "L", "a")), "a 1 \n b\r")
		for line in io.lines(name) do assert(#line == 1 or line == "b\r") end
		assert(io.open(name, "wb")):write(string.dump(function() return "\r\n" end)):close()
		same(dofile(name), "\r\n")
		for mode, want in pairs{r = "hi\n", rt = "hi\n", rb = "hi\r\n"} do
			local p <close> = assert(io.popen("echo hi", mode))
			same(p:read("a"), want)
		end
		same(joined(os.execute("exit 3")), "nil exit 3")`)
}

func TestOnlyTheSystemsStandardStreamsAreText(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	must(t, err)
	var hosts strings.Builder
	m := start(t, roomy, everything)
	m.env.Stdout, m.env.Stderr = file, &hosts
	m.run(`print("a") io.stderr:write("b\n")`)
	must(t, file.Close())
	if got, _ := os.ReadFile(file.Name()); string(got)+hosts.String() != "a\r\nb\n" {
		t.Errorf("got %q and %q", got, &hosts)
	}
}

func TestErrorsAreTheCRuntimes(t *testing.T) {
	start(t, roomy, everything).run(`
		local function why(_, message, number) return message:gsub("^.*: ", "") .. " " .. number end
		local f <close> = assert(io.open(DIRECTORY .. "/file", "w"))
		same(why(io.open(DIRECTORY .. "/absent/file")), "No such file or directory 2")
		same(why(io.open(DIRECTORY)), "Permission denied 13")
		same(why(io.open(DIRECTORY .. "/a*b", "w")), "Invalid argument 22")
		same(why(os.remove(DIRECTORY .. "/file")), "Permission denied 13")
		same(why(f:read()), "Bad file descriptor 9")
		same(why(f:seek("set", -1)), "Invalid argument 22")`)
}

func TestModulesAreSoughtBesideTheProgram(t *testing.T) {
	program, err := os.Executable()
	must(t, err)
	start(t, roomy, everything).run(`
		same(package.path:match("[^;]*"), [[` + filepath.Dir(program) + `\lua\?.lua]])
		same(package.path:match("[^;]*$"), [[.\?\init.lua]])
		same(package.cpath:match("[^;]*$"), [[.\?.dll]])`)
}
