package lua

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// stock is a library's table as the template has it. Most of what a short-lived state can reach at Close is its
// libraries, so closed states share the plain data of those that are unchanged.
type stock struct {
	pairs []vm.Value // keys and values in turn
	plain
	self int // the entry that holds the table itself, or -1
}

// stocks are those of one image. References are offsets, so they mean the same in a copy until it collects.
type stocks struct {
	tables map[vm.Value]*stock
	names  map[vm.Value]string // of the globals, which are too often changed to be shared whole
}

func (t *template) takeStock(s *vm.State) stocks {
	all := stocks{map[vm.Value]*stock{}, map[vm.Value]string{}}
	for _, library := range t.libraries {
		table, st, isSimple := held(s, library), &stock{plain: plain{isShared: true}, self: -1}, true
		for k, v, i := s.Tables().Traverse(table, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(table, i) {
			e := entry{name: strings.Clone(s.Text(k)), value: simpleCopy(s, v)}
			if v == table {
				st.self, e.value = len(st.entries), LNil
			}
			st.pairs, st.entries = append(st.pairs, k, v), append(st.entries, e)
			all.names[k], isSimple = e.name, isSimple && e.value != nil
		}
		if isSimple {
			all.tables[table] = st
		}
	}
	return all
}

// simpleCopy gives nil for a value that each state needs its own of.
func simpleCopy(s *vm.State, v vm.Value) LValue {
	if n, ok := s.Proxies().BuiltinOf(v); ok && n < len(closedBuiltins) {
		return &closedBuiltins[n]
	} else if v.IsFloat() {
		return LNumber(v.Float())
	}
	return nil
}

// matches reports whether a table is still as it was, and Go has had none of its functions.
func (st *stock) matches(s *vm.State, table vm.Value) bool {
	due := st.pairs
	for k, v, i := s.Tables().Traverse(table, 0); k != vm.Nil; k, v, i = s.Tables().Traverse(table, i) {
		if len(due) == 0 || k != due[0] || v != due[1] || s.IsFunction(v) && s.Proxies().HasIdentity(v) {
			return false
		}
		due = due[2:]
	}
	return len(due) == 0
}
