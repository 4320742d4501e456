// Command gen writes the interpreter's cores and its tables of opcodes into the current folder, from the
// definitions in package paths. Run it with go generate.
package main

import (
	"go/format"
	"log"
	"os"

	"github.com/tenure/tenure/lua/internal/vm/gen/backend"
	"github.com/tenure/tenure/lua/internal/vm/gen/lang"
	"github.com/tenure/tenure/lua/internal/vm/gen/paths"
)

var assembly = lang.Machine{CopiesFusedCode: true, KeepsOrder: true}

var outputs = map[string]func() ([]byte, error){
	"opcodes_generated.go": func() ([]byte, error) { return format.Source(tables()) },
	"core_generated.go": func() ([]byte, error) {
		return format.Source(backend.Portable(lang.Build(lang.Machine{}, paths.Entry)))
	},
	"core_generated_amd64.s": func() ([]byte, error) {
		return backend.AMD64(lang.Build(assembly, paths.Entry)), nil
	},
	"core_generated_arm64.s": func() ([]byte, error) {
		return backend.ARM64(lang.Build(assembly, paths.Entry)), nil
	},
}

func main() {
	for name, generate := range outputs {
		source, err := generate()
		if err == nil {
			err = os.WriteFile(name, source, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}
