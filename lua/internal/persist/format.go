package persist

import (
	"errors"
	"fmt"

	"github.com/tenure/tenure/lua/internal/vm"
)

const (
	magic   = "\x89TnrSave\r\n\x1a\n"
	version = 1
	// maxBlock is the most payload that one checksum covers.
	maxBlock = 64 << 10
)

// entry is the first byte of an object's declaration.
type entry uint8

const (
	entryString entry = iota
	entryHashedString
	entryLayout
	entryPrototype
	entryCell
	entryClosure
	entryTable
	entryCoroutine
	entryLibrary // as a new state has it
	entryChangedLibrary
	entryBuiltin
	entryHostFunction
	entryMethod
	entryHostUserdata
	entryLibraryUserdata
)

// A value is a number. If its lowest bit is set the rest numbers an object, and if its two lowest are valueInteger the
// rest is that, in zigzag form. Otherwise it is one of the others, the last three of which have eight bytes more.
const (
	valueObject  = 1
	valueInteger = 2

	valueNil         = 0
	valueFalse       = 4
	valueTrue        = 8
	valueFloat       = 12
	valueWideInteger = 16
	valueLight       = 20
)

// The statuses of a coroutine.
const (
	statusSuspended = iota
	statusNormal
	statusDead
	statusFailed
)

// typesWithMetatables have one for all of their values.
var typesWithMetatables = [...]vm.Type{
	vm.TypeNil, vm.TypeBoolean, vm.TypeLightUserdata, vm.TypeNumber, vm.TypeString, vm.TypeFunction, vm.TypeThread,
}

// Errors, for errors.Is.
var (
	ErrNotSaveable   = errors.New("lua: cannot save the state")
	ErrNotRestorable = errors.New("lua: cannot restore the state")
)

// Name is what the host calls a Go function, or the class of a userdata. A method has both.
type Name struct{ Class, Function string }

// failure is the panic that ends a save or a restore. It passes through no function of the machine's.
type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

// damaged ends a restore, for a file that no release has written.
func damaged(format string, args ...any) {
	fail(fmt.Errorf("%w: the file is damaged: %s", ErrNotRestorable, fmt.Sprintf(format, args...)))
}

// catch is deferred.
func catch(err *error) {
	switch panicked := recover().(type) {
	case nil:
	case failure:
		*err = panicked.err
	default:
		panic(panicked)
	}
}
