//go:build !purego

package vm

import "github.com/tenure/tenure/raw"

//nolint:unused // the assembly reads these
const (
	firstRef          = raw.FirstRef
	numberBias        = raw.NumberBias
	specialStringMeta = specialMetas + int(TypeString)
)

// runCore is the core in assembly. If results is not negative, it first returns that many values
// from the native function in the top frame, whose record must be plain.
//
//go:noescape
func runCore(s *State, results int) coreExit

func init() {
	if layout.Zone.End != layout.Zone.Here+word {
		panic("vm: the assembly core expects a zone's end to follow its position")
	}
}
