package lua

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/tenure/tenure/lua/gopher/internal/source"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

const stringChunkName = "<string>"

// LoadString compiles a chunk.
func (ls *LState) LoadString(source string) (*LFunction, error) {
	return ls.load(source, stringChunkName)
}

// Load compiles what a reader gives. Messages show the name.
func (ls *LState) Load(reader io.Reader, name string) (*LFunction, error) {
	text, err := source.Read(reader)
	if err != nil {
		return nil, causedBy(ApiErrorFile, err)
	}
	return ls.load(text, name)
}

// LoadFile compiles a file, or the standard input if path is empty. It skips a byte-order mark and a #! line.
func (ls *LState) LoadFile(path string) (_ *LFunction, err error) {
	file, name := os.Stdin, "<stdin>"
	if path != "" {
		if file, err = os.Open(path); err != nil {
			return nil, causedBy(ApiErrorFile, err)
		}
		defer func() { _ = file.Close() }() // it was only read
		name = path
	}
	text, err := source.Read(file)
	if err != nil {
		return nil, causedBy(ApiErrorFile, err)
	}
	return ls.load(string(stdlib.SkipPreamble([]byte(text))), name)
}

// DoString compiles and runs a chunk, and pushes its results.
func (ls *LState) DoString(source string) error { return ls.do(ls.LoadString(source)) }

// DoFile is DoString for a file.
func (ls *LState) DoFile(path string) error { return ls.do(ls.LoadFile(path)) }

func (ls *LState) do(fn *LFunction, err error) error {
	if err != nil {
		return err
	}
	ls.Push(fn)
	return ls.PCall(0, MultRet, nil)
}

// load compiles in the heap, under the limit.
func (ls *LState) load(text, name string) (fn *LFunction, err error) {
	m := ls.m
	text = strings.TrimPrefix(text, "\uFEFF")
	failure := ls.run(nil, func() {
		s, top := m.vm, m.vm.Top()
		s.Push(s.Strings().New(text))
		s.Push(s.Strings().New(name))
		if err = s.Load(top+1, top+2, "t"); err == nil {
			m.setEnvironment(ls.environment())
			fn = m.export(s.Pop()).(*LFunction)
			fn.Proto.SourceName, fn.Proto.code = name, source.Uncompiled(text)
		}
		s.SetTop(top)
	})
	if failure != nil {
		return nil, failure
	} else if err != nil {
		return nil, causedBy(ApiErrorSyntax, source.Reword(err, text, name))
	}
	return fn, nil
}

// setEnvironment is for the chunk on top of the machine's stack. May collect.
func (m *machine) setEnvironment(env *LTable) {
	if env != nil {
		v := m.value(env)
		m.vm.Debug().SetUpvalueOf(m.vm.Get(m.vm.Top()), 1, v)
	}
}

var errNoCode = errors.New("a FunctionProto must come from Compile, or be that of a function of an open state")

// instantiate gives the function of a prototype its object. May collect.
func (m *machine) instantiate(fn *LFunction) vm.Value {
	s := m.vm
	if fn.Proto == nil {
		m.fail("%v", errNoCode)
	}
	chunk, err := fn.Proto.chunk(m)
	if err != nil {
		m.fail("%v", err)
	}
	m.shedIfDue()
	s.Reserve(0)
	s.LoadChunk(chunk)
	s.Debug().SetUpvalueOf(s.Get(s.Top()), 1, vm.Nil)
	env, number := m.value(fn.Env), s.Proxies().EnvironmentUpvalue(s.Get(s.Top()))
	s.Debug().SetUpvalueOf(s.Get(s.Top()), number, env)
	fn.link, fn.envUpvalue = new(link), number
	m.register(fn.link, fn, s.Get(s.Top()))
	m.watchEnv(fn)
	return s.Pop()
}
