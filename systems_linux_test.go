//go:build !race

package tenure_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// mapping is one of the kernel's, from /proc/self/smaps.
type mapping struct {
	lo, hi           uintptr
	resident, locked stats.Bytes
	flags            []string
}

// mappings gives those that hold any of g's reservation.
func (g *guest) mappings() (found []mapping) {
	thread := must(raw.NewThread(g.Heap, "base"))
	base := uintptr(thread.Base())
	check(thread.Close())
	end := base + uintptr(g.memory().Reserved)
	var m mapping
	sizes := map[string]*stats.Bytes{"Rss:": &m.resident, "Locked:": &m.locked}
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/smaps")))) {
		switch fields := strings.Fields(line); {
		case !strings.HasSuffix(fields[0], ":"):
			must(fmt.Sscanf(fields[0], "%x-%x", &m.lo, &m.hi))
		case sizes[fields[0]] != nil:
			must(fmt.Sscan(fields[1], (*int64)(sizes[fields[0]])))
			*sizes[fields[0]] *= tenure.KiB
		case fields[0] == "VmFlags:" && m.lo < end && base < m.hi:
			m.flags = fields[1:]
			found = append(found, m)
		}
	}
	return found
}

func TestALockedProcessHoldsOnlyWhatItsHeapCounts(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	if err := unix.Mlockall(unix.MCL_CURRENT | unix.MCL_FUTURE | unix.MCL_ONFAULT); err != nil {
		t.Skipf("this process may not lock as much as it has mapped: %v", err)
	}
	check(unix.Mlockall(unix.MCL_FUTURE))
	g := newGuest(t, tenure.Config{Limit: 64 * tenure.MiB})
	for _, step := range []func(){func() {}, func() { check(g.keep(32 * tenure.MiB)) }, func() { g.drop(); check(g.Collect(-1)) }} {
		step()
		var resident, locked stats.Bytes
		for _, m := range g.mappings() {
			resident, locked = resident+m.resident, locked+m.locked
		}
		if counted := g.memory().Committed; resident > counted || locked != resident {
			t.Errorf("%v are resident and %v locked, of %v counted", resident, locked, counted)
		}
	}
}

func TestAHeapIsFewMappingsAndStaysOutOfCoreDumps(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	g := newGuest(t, tenure.Config{})
	for range 200 {
		check(g.keep(512 * tenure.KiB))
		g.drop()
	}
	busy := g.mappings()
	if len(busy) != 1 {
		t.Errorf("a heap that is busy but small has the mappings %+v", busy)
	}
	check(g.keep(32 * tenure.MiB))
	grown := g.mappings()
	if len(grown) > 3 {
		t.Errorf("a heap of small objects has the mappings %+v", grown)
	}
	for _, m := range grown {
		if !slices.Contains(m.flags, "dd") || m.lo%uintptr(2*tenure.MiB) != 0 {
			t.Errorf("%+v would be dumped, or is not aligned", m)
		}
	}
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err == nil && !slices.Contains(grown[len(grown)/2].flags, "hg") {
		t.Errorf("tenured may have no huge pages: %+v", grown)
	}
}

func TestADefaultCeilingStepsDownToWhatTheSystemGrants(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	for _, resource := range []struct{ number, statmField int }{{unix.RLIMIT_AS, 0}, {unix.RLIMIT_DATA, 5}} {
		var before unix.Rlimit
		var pages uint64
		check(unix.Getrlimit(resource.number, &before))
		must(fmt.Sscan(strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[resource.statmField], &pages))
		check(unix.Setrlimit(resource.number, &unix.Rlimit{Cur: pages*uint64(os.Getpagesize()) + 1<<30, Max: before.Max}))

		if _, err := tenure.New(tenure.Config{Ceiling: tenure.GiB}); !errors.Is(err, unix.ENOMEM) {
			t.Errorf("a ceiling that was asked for gave %v", err)
		}
		for _, limit := range []stats.Bytes{0, 128 * tenure.MiB, 0} {
			g := newGuest(t, tenure.Config{Limit: limit})
			if got := g.memory().Limit; got < 16*tenure.MiB || got > g.Ceiling() || limit != 0 && got != limit {
				t.Errorf("a limit of %v became %v, with a ceiling of %v", limit, got, g.Ceiling())
			}
			check(g.keep(8 * tenure.MiB))
		}
		check(unix.Setrlimit(resource.number, &before))
	}
}
