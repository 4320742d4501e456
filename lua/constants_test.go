package lua

import (
	"testing"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// The released numbers cannot change, and reach the machine by a plain conversion.
func TestReleasedConstantsAreTheMachines(t *testing.T) {
	for released, inner := range map[Grant]stdlib.Grant{
		GrantFiles: stdlib.GrantFiles, GrantProcesses: stdlib.GrantProcesses, GrantEnvironment: stdlib.GrantEnvironment,
		GrantExit: stdlib.GrantExit, GrantDebug: stdlib.GrantDebug, GrantBinaryChunks: stdlib.GrantBinaryChunks,
		GrantSearchers: stdlib.GrantSearchers, GrantAll: stdlib.GrantAll,
	} {
		if released != Grant(inner) {
			t.Errorf("grant %d is %d inside", released, inner)
		}
	}
	for released, inner := range map[Status]vm.Status{
		StatusSuspended: vm.Suspended, StatusRunning: vm.Running, StatusNormal: vm.Normal, StatusDead: vm.Dead,
	} {
		if released != Status(inner) {
			t.Errorf("status %d is %d inside", released, inner)
		}
	}
}
