package persist

import (
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Rule grants-are-the-restorer's: a file only names the library's objects, and each name stands for what the
// restoring state was made with, or for nil. Nothing else in a file can reach the host but through the Target.

// holdLibrary makes a root of the objects that the state starts with. May collect.
func (r *restorer) holdLibrary(options stdlib.Options) {
	list, _ := r.Thread().LoadHandle(r.objects) // the image has it
	r.library, r.oursAt = libraryOf(editionOf(r.State)), r.Thread().PushRoot(list)
	r.isDeclared = zeroes(r.work.intact[:], len(r.library.objects))
	r.Thread().ReleaseHandle(r.objects)
	if options.Grants&stdlib.GrantSearchers != 0 && !options.IgnoreEnvironment {
		r.Push(r.ours(r.library.byName["package"]))
		stdlib.SetPaths(r.State, r.Top(), options)
		r.Pop()
	}
}

func (r *restorer) ours(i int) vm.Value {
	return r.Tables().ListItem(r.Thread().Root(r.oursAt), int64(i+1))
}

// libraryObject gives nil for one that is not granted, unless that is a table with contents of the file's. May collect.
func (r *restorer) libraryObject(e entry) (vm.Value, entry) {
	name := r.lentText()
	if i, ok := r.library.byName[string(name)]; ok {
		if r.isDeclared[i] || i == mainObject && e == entryChangedLibrary {
			damaged("%s is declared wrongly", name)
		}
		if r.isDeclared[i] = true; e == entryChangedLibrary && r.library.objects[i].kind == vm.KindTable {
			r.changed = append(r.changed, i)
		}
		return r.ours(i), e
	}
	whole := libraryOf(edition{stdlib.GrantAll, r.Compat})
	i, ok := whole.byName[string(name)]
	if !ok {
		unknown("library object", string(name))
	} else if e == entryChangedLibrary && whole.objects[i].kind == vm.KindTable {
		return r.NewTable(whole.objects[i].ownSlots), entryTable
	}
	return vm.Nil, e
}

// addNewlyGranted gives the library's tables that were changed what the saving state was not granted, and this one is.
// May collect.
func (r *restorer) addNewlyGranted() {
	if editionOf(r.State).grants&^r.saved.grants == 0 {
		return
	}
	then := libraryOf(r.saved)
	for _, i := range r.changed {
		o := &r.library.objects[i]
		for n, k := range o.links {
			if k.to < 0 || r.Tables().IsFrozen(r.ours(i)) {
				continue
			} else if _, had := then.byName[r.library.objects[k.to].name]; had {
				continue
			}
			if n < o.form.Size && r.Tables().RawGetInt(r.ours(i), int64(n+1)) == vm.Nil {
				r.Tables().RawSetInt(r.ours(i), int64(n+1), r.ours(k.to))
			} else if n >= o.form.Size && r.Tables().RawGetField(r.ours(i), o.keys[n-o.form.Size]) == vm.Nil {
				r.Tables().RawSetField(r.ours(i), o.keys[n-o.form.Size], r.ours(k.to))
			}
		}
	}
}
