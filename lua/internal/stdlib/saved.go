package stdlib

import (
	"errors"
	"time"

	"github.com/tenure/tenure/lua/internal/random"
	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Settings is what a saved state keeps of an Env.
type Settings struct {
	Warnings   bool
	Generator  random.Generator
	Clock      time.Duration // what a sandbox's os.clock has reached, or 0
	StepCredit stats.Bytes
	Unburnt    int                  // by patterns, and at most pattern.MaxUnburnt
	Buffering  [standardCount]uint8 // each is at most MaxBuffering
	Unread     []byte               // of Stdin
}

// MaxBuffering is the greatest of Settings.Buffering.
const MaxBuffering = uint8(stream.NoBuffering) + 1

// SettingsOf gives a state's.
func SettingsOf(s *vm.State) Settings {
	e := EnvOf(s)
	settings := Settings{Warnings: e.Warnings, Generator: e.generator, StepCredit: e.stepCredit}
	if e.scratch != nil {
		settings.Unburnt = e.scratch.matcher.Unburnt
	}
	if !e.clockStart.IsZero() {
		settings.Clock = time.Since(e.clockStart)
	}
	for i, f := range e.standard {
		if f != nil {
			settings.Buffering[i] = f.chosen
		}
	}
	if f := e.standard[stdin]; f != nil {
		settings.Unread = f.stream.Unread()
	}
	return settings
}

// Apply gives the settings to a state that has run nothing. May collect.
func (settings *Settings) Apply(s *vm.State) {
	e := EnvOf(s)
	e.Warnings, e.generator, e.stepCredit = settings.Warnings, settings.Generator, settings.StepCredit
	if settings.Unburnt > 0 {
		scratchOf(s).matcher.Unburnt = settings.Unburnt
	}
	if settings.Clock > 0 {
		e.clockStart = time.Now().Add(-settings.Clock)
	}
	for i, chosen := range settings.Buffering {
		if chosen != 0 {
			f := standardFile(s, standardStream(i))
			f.chosen = chosen
			_ = f.stream.SetBuffering(stream.Buffering(chosen - 1)) // there is nothing to flush
		}
	}
	if size := stats.Bytes(len(settings.Unread)); size > 0 {
		s.Charge(size)
		f := standardFile(s, stdin)
		f.held = size
		f.stream.GiveBack(settings.Unread)
	}
}

// The names of the userdata that scripts can make and a file can hold.
const (
	closedFileName = "closed file"
	proxyName      = "proxy"
)

// NameOfHost gives the name under which the Go value of a userdata is saved, if it is one of this package's.
// A standard file has its name as a part of the library.
func NameOfHost(v any) (name string, known bool, err error) {
	switch v := v.(type) {
	case proxy:
		return proxyName, true, nil
	case *file:
		if v.stream != nil {
			return "", true, errors.New("an open file")
		}
		return closedFileName, true, nil
	}
	return "", false, nil
}

// NewNamedUserdata is the opposite of NameOfHost. It gives nil for any other name. May collect.
func NewNamedUserdata(s *vm.State, name string) vm.Value {
	switch name {
	case proxyName:
		return s.NewUserdata(proxy{}, 0, 0)
	case closedFileName:
		return s.NewUserdata(&file{}, fileCharge, 0)
	}
	return vm.Nil
}

// IsStandardFile reports whether the Go value of a userdata is that of one of the three. Those can be compared.
func IsStandardFile(v any) bool {
	_, ok := v.(standardStream)
	return ok
}
