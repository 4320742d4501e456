package stdlib

import (
	"bytes"
	"io/fs"
	"strings"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// maxPath is the length of the longest file name that a search tries.
const maxPath = 4096

func searchPreload(s *vm.State) vm.Results {
	s.CheckString(1)
	preload := pushRegistryTable(s, PreloadKey)
	if loader := s.Index(s.Get(preload), s.Get(1)); loader != vm.Nil {
		s.Push(loader)
		s.Push(s.Strings().New(":preload:"))
		return 2
	}
	s.Push(s.Strings().New("no field package.preload['"))
	s.Push(s.Get(1))
	s.Push(s.Strings().New("']"))
	s.Strings().Join(3)
	return 1
}

// searchLua looks in the host's modules, and then along package.path.
func searchLua(s *vm.State) vm.Results {
	s.CheckString(1)
	s.SetTop(1)
	if modules := EnvOf(s).Modules; modules != nil && searchModules(s, modules) {
		return 2
	}
	if isGranted(s, GrantSearchers) {
		if s.Top() > 1 {
			s.Push(s.Strings().New("\n\t"))
		}
		if searchField(s, "path") {
			return foundFile(s, loadPath(s, hostString(s, s.Top()), "bt"))
		}
	}
	if s.Top() > 2 {
		s.Strings().Join(int(s.Top()) - 1)
	}
	return above(s, 1)
}

// foundFile returns a loader and the name of its file, which lies below it; or it raises the error
// that there was in place of the loader.
func foundFile(s *vm.State, err error) vm.Results {
	if err != nil {
		s.Errorf("error loading module '%s' from file '%s':\n\t%v", s.Excerpt(s.Get(1)), s.Excerpt(s.Get(s.Top())), err)
	}
	adoptEnvironment(s)
	s.Push(s.Get(s.Top() - 1))
	return 2
}

// searchModules pushes a loader and its file's name, or else reports false and pushes what it tried.
// May collect.
func searchModules(s *vm.State, modules fs.FS) bool {
	stem := strings.ReplaceAll(s.Excerpt(s.Get(1)), ".", "/")
	paths := [...]string{stem + ".lua", stem + "/init.lua"}
	for _, path := range paths {
		if fs.ValidPath(path) && loadModule(s, modules, path) {
			return true
		}
	}
	s.Push(s.Strings().New("no module '" + paths[0] + "'\n\tno module '" + paths[1] + "'"))
	return false
}

func loadModule(s *vm.State, modules fs.FS, path string) bool {
	var f fs.File
	err := acquire(s, func() (err error) {
		f, err = modules.Open(path)
		return err
	})
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // it was only read
	s.Push(s.Strings().New(path))
	foundFile(s, loadStream(s, &file{stream: stream.FromReader(f, nil)}, "@"+path, "bt"))
	return true
}

func searchC(s *vm.State) vm.Results {
	if s.CheckString(1); searchField(s, "cpath") {
		return foundFile(s, errNoCModules)
	}
	return 1
}

// searchCRoot looks for the library of the module's first component.
func searchCRoot(s *vm.State) vm.Results {
	dot := bytes.IndexByte(checkText(s, 1), '.')
	if dot < 0 {
		return 0
	}
	s.Set(1, s.Strings().Substring(s.Get(1), 0, dot))
	return searchC(s)
}

// searchField is searchPath for the first argument, along a field of package. May collect.
func searchField(s *vm.State, field string) bool {
	path := push(s, s.Field(s.Upvalue(1), field))
	if !s.IsText(s.Get(path)) {
		s.Errorf("'package.%s' must be a string", field)
	}
	s.CheckString(path)
	found := searchPath(s, path, push(s, s.Strings().New(".")), push(s, s.Strings().New(directorySeparator)))
	s.Set(path, s.Pop())
	s.SetTop(path)
	return found
}

func packageSearchpath(s *vm.State) vm.Results {
	s.CheckString(1)
	s.CheckString(2)
	s.SetTop(4)
	defaultTo(s, 3, ".")
	defaultTo(s, 4, directorySeparator)
	if searchPath(s, 2, 3, 4) {
		return 1
	}
	s.Insert(s.Top(), vm.Nil)
	return 2
}

// searchPath leaves on top the first readable file that a path gives for the name in the first slot,
// or else reports false and leaves the list of those that it tried. May collect.
func searchPath(s *vm.State, path, separator, replacement vm.Slot) bool {
	var b vm.Buffer
	b.Init(s)
	name := s.Top()
	addReplacing(s, &b, 1, 0, len(textAt(s, 1)), separator, replacement)
	b.Finish()
	mark := push(s, s.Strings().New("?"))
	b.Init(s)
	for at, length := 0, len(textAt(s, path)); at <= length; {
		template, _, _ := bytes.Cut(textAt(s, path)[at:], []byte(";"))
		if at > 0 {
			b.AddText("\n\t")
		}
		b.AddText("no file '")
		start := b.Len()
		addReplacing(s, &b, path, at, at+len(template), mark, name)
		if b.Len()-start <= maxPath {
			if candidate := string(b.Bytes()[start:]); isReadable(s, candidate) {
				s.Push(s.Strings().New(candidate))
				return true
			}
		}
		b.AddByte('\'')
		at += len(template) + 1
	}
	b.Finish()
	return false
}

// addReplacing adds part of a string, with one string in place of another. May collect.
func addReplacing(s *vm.State, b *vm.Buffer, text vm.Slot, lo, hi int, old, replacement vm.Slot) {
	for m := &scratchOf(s).matcher; len(textAt(s, old)) > 0; lo = m.Whole().End {
		if found, _ := m.FindPlain(textAt(s, text)[:hi], textAt(s, old), lo); !found {
			break
		}
		s.Burn(4)
		b.AddSubstring(s.Get(text), lo, m.Whole().Start)
		b.AddValue(s.Get(replacement))
	}
	b.AddSubstring(s.Get(text), lo, hi)
}

// May collect.
func isReadable(s *vm.State, path string) bool {
	e := EnvOf(s)
	return acquire(s, func() error {
		f, err := e.open(path, "r")
		if err == nil {
			_, err = f.Close()
		}
		return err
	}) == nil
}
