package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenure/tenure/bench/load"
	"github.com/tenure/tenure/bench/programs/usage"
)

func init() { suites["service"] = serviceSuite }

const (
	serviceRequests, serviceClients = 100_000, 64
	serviceBudgetMiB                = 64
	// allowanceMiB is what examples/service gives one explanation.
	allowanceMiB = 16
)

// serviceSuite loads examples/service on the loopback address, in one long round, and follows its RSS.
func serviceSuite(s *session) (err error) {
	program, err := s.build("..", "./examples/service")
	if err != nil {
		return err
	}
	server := exec.Command(program, "-listen", "127.0.0.1:0", "-admin", "127.0.0.1:0", "-budget", strconv.Itoa(serviceBudgetMiB))
	server.Stderr = os.Stderr
	out, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, server.Process.Kill())
		_ = server.Wait() // it was killed
	}()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("reading the service's address: %w", err)
	}
	return loadService(strings.TrimSpace(strings.TrimPrefix(line, "tenants:")), server.Process.Pid)
}

func loadService(url string, pid int) error {
	const sampleEvery = 50 // requests
	mebibytes := func() float64 { return float64(usage.RSS(pid)) / (1 << 20) }
	empty, samples, start := mebibytes(), make([]float64, serviceRequests/sampleEvery), time.Now()
	latencies, err := load.Run(url, serviceRequests, serviceClients, func(i int) {
		if i%sampleEvery == 0 {
			samples[i/sampleEvery] = mebibytes()
		}
	})
	if err != nil {
		return err
	}
	slices.Sort(latencies)
	fmt.Printf("one round: %d requests from %d clients in %v, each with the right answer\n", serviceRequests, serviceClients, time.Since(start).Round(time.Second))
	fmt.Printf("the %d well-behaved ones: median %v, p99 %v\n", len(latencies),
		latencies[len(latencies)/2].Round(100*time.Microsecond), latencies[len(latencies)*99/100].Round(100*time.Microsecond))
	var fifths []float64
	for fifth := range slices.Chunk(samples, len(samples)/5) {
		fifths = append(fifths, slices.Sorted(slices.Values(fifth))[len(fifth)/2])
	}
	growth, peak := fifths[4]/fifths[1], float64(usage.PeakRSS(pid))/(1<<20)
	fmt.Printf("median RSS in each fifth of the run: %.1f MiB; last / second: %.2f%s\n", fifths, growth, atMost(1.1).judge(growth))
	fmt.Printf("peak RSS: %.1f MiB, which is %.1f MiB above the empty service's%s (the budget, and %d MiB for an explanation)\n",
		peak, peak-empty, atMost(serviceBudgetMiB+allowanceMiB).judge(peak-empty), allowanceMiB)
	return nil
}
