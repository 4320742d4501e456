package tenure_test

import (
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tenure/tenure"
)

const module = "github.com/tenure/tenure"

func list(t *testing.T, args ...string) []string {
	cmd := exec.Command("go", append([]string{"list", "-e"}, args...)...)
	cmd.Stderr = t.Output()
	// The test cache notices only the directories that this process reads.
	must(filepath.Glob("lua/*/*/*.go"))
	return strings.Fields(string(must(cmd.Output())))
}

func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func TestLuaUsesOnlyTheHeapsPublicPackages(t *testing.T) {
	edges := list(t, "-f", `{{range .Imports}}{{$.ImportPath}}={{.}} {{end}}{{range .TestImports}}{{$.ImportPath}}={{.}} {{end}}`, "./lua/...")
	if len(edges) == 0 {
		t.Fatal("no imports were listed")
	}
	for _, edge := range edges {
		if from, to, _ := strings.Cut(edge, "="); within(to, module+"/internal") {
			t.Errorf("%s imports %s", from, to)
		}
	}
}

func TestLibrariesLinkOnlyTheStandardLibraryAndSys(t *testing.T) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Setenv("GOOS", system)
		linked := list(t, "-deps", "-f", `{{if not .Standard}}{{.ImportPath}}{{end}}`, ".", "./raw", "./lua/...")
		if len(linked) < 3 {
			t.Fatalf("only %v were listed", linked)
		}
		for _, path := range linked {
			if !within(path, module) && !within(path, "golang.org/x/sys") {
				t.Errorf("%s is linked on %s", path, system)
			}
		}
	}
}

// These are defined as internal structs, so a field exported or embedded there would be released here.
func TestOpaqueTypesShowNothingOfTheirInsides(t *testing.T) {
	for _, opaque := range []reflect.Type{
		reflect.TypeFor[tenure.Heap](), reflect.TypeFor[tenure.Budget](), reflect.TypeFor[tenure.Type](), reflect.TypeFor[tenure.Handle](),
	} {
		for field := range opaque.Fields() {
			if field.IsExported() || field.Anonymous {
				t.Errorf("%v shows %s", opaque, field.Name)
			}
		}
	}
}
