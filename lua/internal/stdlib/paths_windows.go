package stdlib

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	defaultPath = `!\lua\?.lua;!\lua\?\init.lua;!\?.lua;!\?\init.lua;` +
		`!\..\share\lua\5.4\?.lua;!\..\share\lua\5.4\?\init.lua;.\?.lua;.\?\init.lua`
	// No library loads, but one that is found gets an error that says so.
	defaultCPath = `!\?.dll;!\..\lib\lua\5.4\?.dll;.\?.dll`
)

// withProgramDirectory puts the directory of the running program in place of each "!".
func withProgramDirectory(path string) string {
	if !strings.Contains(path, "!") {
		return path
	}
	program, _ := os.Executable() // without it, the directory is the current one
	return strings.ReplaceAll(path, "!", filepath.Dir(program))
}
