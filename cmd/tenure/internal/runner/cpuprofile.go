package runner

import (
	"context"
	"fmt"
	"io"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/profile/pprof"
)

// cpuProfiler is --cpuprofile. Like a tracer it starts with the first call, and does nothing if it has no path.
type cpuProfiler struct {
	path string
	cpu  *profile.CPU
}

func (p *cpuProfiler) begin(heap *tenure.Heap) error {
	if p.path == "" || p.cpu != nil {
		return nil
	}
	p.cpu = profile.StartCPU()
	return p.cpu.Add("", heap)
}

// write is for a state that has closed.
func (p *cpuProfiler) write(run context.Context) error {
	if p.cpu == nil {
		return nil
	}
	found, err := p.cpu.Stop()
	if err == nil {
		err = outfile.WriteForRun(run, p.path, func(w io.Writer) error { return pprof.WriteCPU(w, found) })
	}
	if err != nil {
		return fmt.Errorf("--cpuprofile: %w", err)
	}
	return nil
}
