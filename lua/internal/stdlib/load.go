package stdlib

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

func baseLoad(s *vm.State) vm.Results {
	const source, name, mode, environment = 1, 2, 3, 4
	hasEnvironment, isText := s.Top() >= environment, s.IsText(s.Get(source))
	if !isText {
		s.Check(source, vm.TypeFunction)
	}
	s.SetTop(environment)
	if isText && s.Gopher {
		defaultTo(s, name, "<string>")
	} else if isText && s.Get(name) == vm.Nil {
		s.Set(name, s.CheckString(source))
	}
	if s.Gopher {
		defaultTo(s, name, "?")
	}
	defaultTo(s, name, "=(load)")
	allowed := optMode(s, mode)
	return tryLoading(s, hasEnvironment, func() error {
		if !isText {
			s.Set(source, gatherPieces(s, source))
		}
		s.CheckString(source)
		return compile(s, source, name, allowed)
	})
}

// May collect.
func optMode(s *vm.State, i vm.Slot) string {
	if s.Get(i) == vm.Nil {
		return "bt"
	}
	return s.Excerpt(s.CheckString(i))
}

// gatherPieces joins all that the reader function in a slot gives. May collect.
func gatherPieces(s *vm.State, reader vm.Slot) vm.Value {
	var b vm.Buffer
	b.Init(s)
	for {
		piece := s.CallWith(s.Get(reader))
		if piece == vm.Nil || s.IsString(piece) && len(s.Bytes(piece)) == 0 {
			b.Finish()
			return s.Pop()
		}
		if !s.IsText(piece) {
			s.Errorf("reader function must return a string")
		}
		b.AddValue(piece)
		s.Burn(1)
	}
}

// tryLoading returns the function that load pushes, or else nil and the error, whether that is
// given or raised. The function's environment, if it has one, is in the top slot.
func tryLoading(s *vm.State, hasEnvironment bool, load func() error) vm.Results {
	environment := s.Top()
	var err error
	if s.Try(nil, func() { err = load() }) != nil {
		s.Insert(s.Top(), vm.Nil)
		return 2
	}
	if fault, ok := errors.AsType[*FileError](err); ok && s.Gopher {
		return fail(s, "can not "+fault.Action+" file: "+fault.Name)
	} else if err != nil {
		return fail(s, err.Error())
	}
	if hasEnvironment {
		s.Debug().SetUpvalueOf(s.Get(s.Top()), 1, s.Get(environment))
	} else {
		adoptEnvironment(s)
	}
	return 1
}

// adoptEnvironment gives the chunk on top the running coroutine's, which setfenv may have changed.
func adoptEnvironment(s *vm.State) {
	environment := environmentOf(s, s.Current())
	s.Debug().SetUpvalueOf(s.Get(s.Top()), 1, environment)
}

// compile is State.Load, within what the state is granted. May collect.
func compile(s *vm.State, source, name vm.Slot, mode string) error {
	if bytecode.IsBinary(textAt(s, source)) && !isGranted(s, GrantBinaryChunks) {
		mode = "t"
	}
	err := s.Load(source, name, mode)
	if reword := EnvOf(s).RewordLoadError; err != nil && reword != nil {
		return reword(err, s.Text(s.Get(source)), s.Excerpt(s.Get(name)))
	}
	return err
}

// loadArgument pushes the function in the file that the first argument names, or in Stdin.
func loadArgument(s *vm.State, mode string) error {
	if s.Get(1) == vm.Nil {
		return LoadFile(s, "", mode)
	}
	return loadPath(s, hostString(s, 1), mode)
}

func baseLoadfile(s *vm.State) vm.Results {
	hasEnvironment := s.Top() >= 3
	if s.SetTop(3); s.Get(1) != vm.Nil {
		s.CheckString(1)
	}
	mode := optMode(s, 2)
	return tryLoading(s, hasEnvironment, func() error { return loadArgument(s, mode) })
}

func baseDofile(s *vm.State) vm.Results {
	s.SetTop(1)
	if err := loadArgument(s, "bt"); err != nil {
		if fault, ok := errors.AsType[*FileError](err); ok && s.Gopher {
			err = goError(fault.Action, fault.Name, fault.Err)
		}
		return s.Raise(s.Strings().New(err.Error()))
	}
	adoptEnvironment(s)
	return s.CallThen(0, vm.All)
}

func finishDofile(s *vm.State) vm.Results { return above(s, 1) }

// LoadFile pushes the function in a file, or in Stdin if path is empty. mode is as for State.Load.
// Running out of memory is raised. May collect.
func LoadFile(s *vm.State, path, mode string) error {
	if path == "" {
		return loadStream(s, standardFile(s, stdin), "=stdin", mode)
	}
	return loadPath(s, path, mode)
}

func loadPath(s *vm.State, path, mode string) error {
	var f file
	defer func() {
		if f.stream != nil {
			_, _ = f.stream.Close() // it was only read
		}
	}()
	e := EnvOf(s)
	err := acquire(s, func() (err error) {
		f.stream, err = e.open(path, "rb")
		return err
	})
	if err != nil {
		return &FileError{"open", path, err}
	}
	return loadStream(s, &f, "@"+path, mode)
}

// FileError is a failure to open or to read a file of code.
type FileError struct {
	Action, Name string
	Err          error
}

func (e *FileError) Error() string {
	message, _ := stream.Describe(e.Err)
	return fmt.Sprintf("cannot %s %s: %s", e.Action, e.Name, message)
}

func (e *FileError) Unwrap() error { return e.Err }

func loadStream(s *vm.State, f *file, chunkName, mode string) error {
	reserve(s, 0, "loading a file")
	label := chunkName
	if s.Gopher { // a name has no mark of its kind
		label = chunkName[1:]
	}
	name := push(s, s.Strings().New(label))
	source := name + 1
	err := f.readAll(s)
	if err != nil {
		err = &FileError{"read", chunkName[1:], err}
	} else {
		text := textAt(s, source)
		s.Set(source, s.Strings().Substring(s.Get(source), len(text)-len(SkipPreamble(text)), len(text)))
		err = compile(s, source, name, mode)
	}
	loaded := s.Pop()
	if s.SetTop(name - 1); err == nil {
		s.Push(loaded)
	}
	return err
}

// SkipPreamble gives a file's code, without any byte-order mark or first line that starts with '#'.
// Text keeps that line's end, and so its line numbers.
func SkipPreamble(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\xef\xbb\xbf"))
	if len(text) == 0 || text[0] != '#' {
		return text
	}
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return nil
	case bytecode.IsBinary(text[end+1:]):
		return text[end+1:]
	}
	return text[end:]
}
