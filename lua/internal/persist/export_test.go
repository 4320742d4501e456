package persist

import (
	"fmt"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// LibraryNames gives what files call the library's objects, with the upvalues of each function. It panics if one has
// another name under fewer grants.
func LibraryNames(compat bool) (names []string) {
	whole := libraryOf(edition{stdlib.GrantAll, compat})
	for _, o := range whole.objects {
		if names = append(names, o.name); o.kind == vm.KindNative && len(o.links) > 0 {
			names[len(names)-1] += fmt.Sprintf(" with %d", len(o.links))
		}
	}
	for bit := range 8 { // the last gives none
		for _, o := range libraryOf(edition{1 << bit & stdlib.GrantAll, compat}).objects {
			if i, ok := whole.byName[o.name]; !ok || whole.objects[i].goValue != o.goValue {
				panic(o.name)
			}
		}
	}
	return names
}

// BuiltinNames is LibraryNames for the functions that are made as scripts run.
func BuiltinNames() (names []string) {
	for _, name := range []string{"coroutine.wrap", "string.gmatch", "io.lines", "host.main", "host.resume", "host.equal"} {
		names = append(names, fmt.Sprintf("made by %s with %d", name, vm.BuiltinNamed(name).Upvalues))
	}
	return names
}
