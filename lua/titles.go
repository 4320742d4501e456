package lua

import (
	"errors"
	"reflect"

	"github.com/tenure/tenure/lua/internal/vm"
)

// originTitle names a function of the host's in a CPU profile: by its class, or else as Go's own profiles do.
type originTitle struct{}

func (originTitle) Title(host any) string {
	origin := host.(*vm.Native).Origin
	if member, ok := origin.(classMember); ok {
		return member.class.name() + "." + member.name
	}
	if f, ok := origin.(Func); ok && reflect.ValueOf(f).Pointer() == reflect.ValueOf(new(wrapper).call).Pointer() {
		if w, ok := errors.AsType[*wrapper](f(Call{})); ok {
			origin = w.function.Interface()
		}
	}
	return vm.GoName(origin)
}

// Error lets a wrapper give itself for the zero Call, since nothing else can look inside a Func.
func (w *wrapper) Error() string { return "tenure/lua: a Func needs a Call that a state has made" }
