// Package pprof writes a profile of a guest's processor time for "go tool pprof". It is apart from package
// profile, which links no library of pprof's.
package pprof

import (
	"io"

	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/profile"
)

// WriteCPU writes a gzipped profile with the sample types of Go's own CPU profiles. The name of a
// sample's heap, if it has one, is its label "heap".
func WriteCPU(w io.Writer, found profile.CPUTime) error {
	return export.PprofCPU(w, found.Stacks, found.Start, found.Duration)
}
