package stdlib

import (
	"os"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// variablesKey is the registry's key for what os.setenv has set. Those variables are the state's own:
// its scripts and their children see them, and the host and other states do not.
const variablesKey = "_VARIABLES"

func osGetenv(s *vm.State) vm.Results {
	name := hostString(s, 1)
	if own := s.Tables().RawGetField(s.Registry(), variablesKey); s.IsTable(own) {
		if value := s.Tables().RawGet(own, s.Get(1)); value != vm.Nil {
			return one(s, value)
		}
	}
	if value, ok := os.LookupEnv(name); ok {
		return one(s, s.Strings().New(value))
	}
	return one(s, vm.Nil)
}

func compatSetenv(s *vm.State) vm.Results {
	name, value := hostString(s, 1), hostString(s, 2)
	if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00") {
		return fail(s, "setenv: invalid argument")
	}
	own := pushRegistryTable(s, variablesKey)
	s.Tables().RawSet(s.Get(own), s.Get(1), s.Get(2))
	return one(s, vm.True)
}

// maxVariables is more than any system takes as the size of an environment.
const maxVariables = 8 << 20

// ownVariables gives what os.setenv has set, each as NAME=VALUE.
func ownVariables(s *vm.State) (variables []string) {
	own, size := s.Tables().RawGetField(s.Registry(), variablesKey), 0
	if !s.IsTable(own) {
		return nil
	}
	for name, value, i := s.Tables().Traverse(own, 0); name != vm.Nil; name, value, i = s.Tables().Traverse(own, i) {
		if !s.IsString(name) || !s.IsString(value) { // debug.getregistry can reach the table
			continue
		}
		if size += len(s.Bytes(name)) + len(s.Bytes(value)); size > maxVariables {
			s.Errorf("environment too long for the system")
		}
		variables = append(variables, s.Text(name)+"="+s.Text(value))
	}
	s.BurnBytes(size)
	return variables
}
