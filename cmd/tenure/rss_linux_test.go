package main

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func peakMiB(b *testing.B, command *exec.Cmd) float64 {
	output(b, command)
	return float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// BenchmarkPeakRSS reports each script's peak above an empty one's, under --max-heap 64M.
// The target is 72 MiB.
func BenchmarkPeakRSS(b *testing.B) {
	greedy, _ := filepath.Glob("testdata/greedy/*.lua")
	others, _ := filepath.Glob("testdata/memory/*.lua")
	for _, path := range append(greedy, others...) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			var peak float64
			for b.Loop() {
				empty := peakMiB(b, tenureRun("--max-heap", "64M", "-e", ""))
				peak = max(peak, peakMiB(b, tenureRun("--max-heap", "64M", path, "44.8"))-empty)
			}
			b.ReportMetric(peak, "MiB-above-empty")
		})
	}
}
