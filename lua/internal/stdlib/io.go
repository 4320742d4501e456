package stdlib

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

var ioFunctions = []function{
	plain("close", ioClose),
	plain("flush", ioFlush),
	granted(GrantFiles, "input", func(s *vm.State) vm.Results { return exchangeDefault(s, inputKey, "r") }),
	granted(GrantFiles, "lines", ioLines),
	granted(GrantFiles, "open", ioOpen),
	granted(GrantFiles, "output", func(s *vm.State) vm.Results { return exchangeDefault(s, outputKey, "w") }),
	granted(GrantProcesses, "popen", ioPopen),
	reading("read", func(s *vm.State) vm.Results { return defaultFile(s, inputKey).read(s, 1) }),
	granted(GrantFiles, "tmpfile", ioTmpfile),
	plain("type", ioType),
	plain("write", ioWrite),
}

var fileMethods = []function{
	plain("close", fileClose),
	plain("flush", fileFlush),
	plain("lines", fileLines),
	reading("read", func(s *vm.State) vm.Results { return checkFile(s).read(s, 2) }),
	plain("seek", fileSeek),
	plain("setvbuf", fileSetvbuf),
	plain("write", fileWrite),
}

var fileMetamethods = []function{
	plain("__close", fileRelease),
	plain("__tostring", fileTostring),
}

var fileFinalizer = []function{plain("__gc", fileRelease)}

// The registry's keys for the default files.
const (
	defaultPrefix = "_IO_"
	inputKey      = defaultPrefix + "input"
	outputKey     = defaultPrefix + "output"
)

func pushIO(s *vm.State) vm.Slot {
	library := pushLibrary(s, ioFunctions, int(standardCount))
	meta := pushLibrary(s, fileMetamethods, 3)
	setField(s, meta, "__index", s.Get(pushLibrary(s, fileMethods, 0)))
	setField(s, meta, "__name", s.Strings().New(fileMetaKey))
	s.Tables().RawSetField(s.Registry(), fileMetaKey, s.Get(meta))
	for which, name := range [standardCount]string{"stdin", "stdout", "stderr"} {
		setField(s, library, name, s.Get(pushHandle(s, standardStream(which))))
	}
	addFunctions(s, meta, fileFinalizer) // only now, so that no state has to finalize its standard files
	s.Tables().RawSetField(s.Registry(), inputKey, s.Tables().RawGetField(s.Get(library), "stdin"))
	s.Tables().RawSetField(s.Registry(), outputKey, s.Tables().RawGetField(s.Get(library), "stdout"))
	return library
}

func defaultFile(s *vm.State, key string) *file {
	f := fileOf(s, s.Tables().RawGetField(s.Registry(), key))
	if f == nil || f.stream == nil {
		s.Errorf("default %s file is closed", key[len(defaultPrefix):])
	}
	return f
}

func (e *Env) open(name, mode string) (*stream.File, error) {
	if e.stopWatch == nil {
		e.stopWatch = e.stop
	}
	return stream.Open(name, mode, e.stopWatch)
}

// openFirst replaces the first argument, a name, with its file, or raises an error. May collect.
func openFirst(s *vm.State, mode string) {
	name := hostString(s, 1)
	e := EnvOf(s)
	if err := pushOpened(s, func() (*stream.File, error) { return e.open(name, mode) }); err != nil {
		if s.Gopher {
			check(s, goError("open", name, err))
		}
		message, _ := stream.Describe(err)
		s.Errorf("cannot open file '%s' (%s)", name, message)
	}
	s.Set(1, s.Pop())
}

func exchangeDefault(s *vm.State, key, mode string) vm.Results {
	if s.IsText(s.Get(1)) {
		openFirst(s, mode)
	}
	if s.Get(1) != vm.Nil {
		checkFile(s)
		s.Tables().RawSetField(s.Registry(), key, s.Get(1))
	}
	return one(s, s.Tables().RawGetField(s.Registry(), key))
}

// openWithMode returns the file that open gives for the first two arguments.
func openWithMode(s *vm.State, open func(name, mode string) (*stream.File, error)) vm.Results {
	name, mode := hostString(s, 1), "r"
	if s.Get(2) != vm.Nil {
		mode = hostString(s, 2)
	}
	err := pushOpened(s, func() (*stream.File, error) { return open(name, mode) })
	if errors.Is(err, stream.ErrMode) {
		s.ArgError(2, err.Error())
	}
	if err != nil {
		return failureOn(s, "open", name, err)
	}
	return 1
}

func ioOpen(s *vm.State) vm.Results { return openWithMode(s, EnvOf(s).open) }

func ioTmpfile(s *vm.State) vm.Results {
	if err := pushOpened(s, stream.Temporary); err != nil {
		return failure(s, err, "")
	}
	return 1
}

func ioLines(s *vm.State) vm.Results {
	if s.SetTop(max(s.Top(), 1)); s.Get(1) == vm.Nil {
		s.Set(1, s.Tables().RawGetField(s.Registry(), inputKey))
		return fileLines(s)
	}
	openFirst(s, "r")
	pushLines(s, true)
	s.Push(vm.Nil)
	s.Push(vm.Nil)
	s.Push(s.Get(1))
	return 4
}

func fileLines(s *vm.State) vm.Results {
	checkFile(s)
	pushLines(s, false)
	return 1
}

func ioType(s *vm.State) vm.Results {
	switch f := fileOf(s, s.CheckAny(1)); {
	case f == nil:
		return one(s, vm.Nil)
	case f.stream == nil:
		return one(s, s.Strings().New("closed file"))
	}
	return one(s, s.Strings().New("file"))
}

func ioClose(s *vm.State) vm.Results {
	if s.Top() == 0 {
		s.Push(s.Tables().RawGetField(s.Registry(), outputKey))
	}
	return fileClose(s)
}

func fileClose(s *vm.State) vm.Results {
	f := checkFile(s)
	if _, isStandard := s.HostOf(s.Get(1)).(standardStream); isStandard {
		return fail(s, "cannot close standard file")
	}
	isProcess := f.stream.IsProcess()
	status, err := f.close(s)
	if isProcess {
		return processOutcome(s, status, err)
	}
	return outcome(s, vm.True, err)
}

func fileRelease(s *vm.State) vm.Results {
	if _, isStandard := s.HostOf(s.Get(1)).(standardStream); !isStandard && checkAnyFile(s, 1).stream != nil {
		fileClose(s)
	}
	return 0
}

func fileTostring(s *vm.State) vm.Results {
	if checkAnyFile(s, 1).stream == nil {
		return one(s, s.Strings().New("file (closed)"))
	}
	if s.Gopher {
		return one(s, s.Strings().New("file"))
	}
	return one(s, s.Strings().New(fmt.Sprintf("file (0x%08x)", s.Identity(s.Get(1)))))
}

func ioFlush(s *vm.State) vm.Results { return outcome(s, vm.True, defaultFile(s, outputKey).flush(s)) }

func fileFlush(s *vm.State) vm.Results { return outcome(s, vm.True, checkFile(s).flush(s)) }

func ioWrite(s *vm.State) vm.Results {
	err := defaultFile(s, outputKey).writeArguments(s, 1)
	return written(s, s.Tables().RawGetField(s.Registry(), outputKey), err)
}

func fileWrite(s *vm.State) vm.Results {
	err := checkFile(s).writeArguments(s, 2)
	return written(s, s.Get(1), err)
}

// May collect.
func written(s *vm.State, handle vm.Value, err error) vm.Results {
	if s.Gopher {
		handle = vm.True
	}
	return outcome(s, handle, err)
}

// May collect.
func (f *file) writeArguments(s *vm.State, first vm.Slot) (err error) {
	for i := first; i <= s.Top() && err == nil; i++ {
		if v := s.Get(i); v.IsFloat() { // unlike tostring, C Lua's write adds no ".0"
			text := bytes.TrimSuffix(s.AppendNumber(scratchOf(s).text[:0], v), []byte(".0"))
			err = f.write(s, func() []byte { return text })
		} else {
			err = f.writeSlot(s, i)
		}
	}
	return err
}

func fileSeek(s *vm.State) vm.Results {
	f, whence, offset := checkFile(s), s.CheckOption(2, "cur", "set", "cur", "end"), s.OptInt(3, 0)
	f.checkStillOpen(s)
	if position, ok := f.stream.TrySeek(offset, whence, f.filledAt != EnvOf(s).systemCalls); ok {
		return one(s, s.Int(position))
	}
	err := f.block(s, func() (err error) {
		offset, err = f.stream.Seek(offset, whence)
		return err
	})
	return outcome(s, s.Int(offset), err)
}

func fileSetvbuf(s *vm.State) vm.Results {
	f, buffering := checkFile(s), stream.Buffering(s.CheckOption(2, "", "full", "line", "no"))
	s.OptInt(3, 0)
	f.chosen = uint8(buffering) + 1
	return outcome(s, vm.True, f.block(s, func() error { return f.stream.SetBuffering(buffering) }))
}
