// Package httpdebug serves a host's heaps over HTTP: a list, largest first; the page of
// "tenure report", live; snapshots to download; and profiles for "go tool pprof". docs/report.md
// lists the routes.
//
// Importing it registers nothing. Its pages show the guests' keys and names, and each snapshot stops
// a heap's threads, so mount a [Handler] where only operators reach it.
package httpdebug

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

const defaultAllowance = 256 * stats.MiB

// Handler serves the heaps that are added to it, under any path that ends in a slash. It keeps none
// of them alive. The zero value is ready, and any goroutine may use it.
//
// As with the methods of a tenure.Heap, a thread parks before it calls those of a Handler.
type Handler struct {
	// Allowance bounds the Go memory for analysing a heap, which takes about 70 bytes an object.
	// A heap that needs more is shown without suspects and dominators. Zero means 256 MiB.
	// Set it before serving.
	Allowance stats.Bytes

	// mu protects the rest, and the groups. Whoever holds it waits for no heap and no member.
	mu      sync.Mutex
	groups  map[string]*group
	members map[heapID]*member
	added   map[weak.Pointer[tenure.Heap]]bool
	lastID  heapID
	closed  closedHeaps
	// samplings is replaced and never changed, so a copy can be used without mu.
	samplings []*sampling
}

// heapID names a heap in URLs. None is used twice.
type heapID uint64

var _ http.Handler = (*Handler)(nil)

// Add lists a heap, once, until it is closed or dropped. The name tells it from others in its group.
// A group adds its heaps up and outlives them, so let groups be few: a tenant or a kind of script.
func (h *Handler) Add(group, name string, heap *tenure.Heap) error {
	if heap == nil {
		return errors.New("httpdebug: the heap is nil")
	}
	m, err := h.reserve(group, name, heap)
	if err != nil {
		return err
	}
	if err := h.watch(m, heap); err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.added, m.heap)
		return fmt.Errorf("httpdebug: %w", err)
	}
	if !h.admit(m) {
		m.profiles.follow()
		return h.joinSamplings(m)
	}
	return errors.Join(m.profiles.start(name), h.joinSamplings(m))
}

func (h *Handler) reserve(group, name string, heap *tenure.Heap) (*member, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := weak.Make(heap)
	if h.added[key] {
		return nil, errors.New("httpdebug: the heap has been added already")
	}
	h.lastID++
	m := newMember(h.lastID, name, h.group(group), key)
	h.added[key] = true
	return m, nil
}

// watch follows a heap's collections and its end. Only the heap refers to the functions that refer to it.
func (h *Handler) watch(m *member, heap *tenure.Heap) error {
	if err := m.begin(heap); err != nil {
		return err
	}
	cancel, err := heap.Subscribe(m.collected)
	if err != nil {
		return err
	}
	onDrop := runtime.AddCleanup(heap, h.retire, m)
	err = (*gc.Heap)(heap).OnClose(func() {
		h.retire(m)
		onDrop.Stop()
		runtime.KeepAlive(heap)
	})
	if err != nil {
		cancel()
		onDrop.Stop()
	}
	return err
}

// admit lists a member, unless it has closed meanwhile, and reports whether its group is profiled.
func (h *Handler) admit(m *member) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.added[m.heap] {
		h.members[m.id] = m
	}
	return m.group.isProfiled
}

// retire moves what a heap has counted to its group.
func (h *Handler) retire(m *member) {
	last, sites := m.counters(), m.profiles.sites()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.members, m.id)
	delete(h.added, m.heap)
	m.group.retire(last, sites)
	h.closed.add(m)
	close(m.retired)
}

// group finds or makes a group. mu is held.
func (h *Handler) group(name string) *group {
	if h.groups == nil {
		h.groups, h.members, h.added = map[string]*group{}, map[heapID]*member{}, map[weak.Pointer[tenure.Heap]]bool{}
	}
	if h.groups[name] == nil {
		h.groups[name] = &group{name: name, number: len(h.groups) + 1}
	}
	return h.groups[name]
}

// membersOf gives a group's open heaps. mu is held.
func (h *Handler) membersOf(g *group) (members []*member) {
	for _, m := range h.members {
		if m.group == g {
			members = append(members, m)
		}
	}
	return members
}

// StartProfiling samples the allocations of a group's heaps, and of those that join it later.
// A heap that has a profile keeps it.
func (h *Handler) StartProfiling(group string) (err error) {
	for _, m := range h.setProfiled(group, true) {
		err = errors.Join(err, m.profiles.start(m.name))
	}
	return err
}

// StopProfiling stops the profiles that the Handler has started in a group, and no others.
// What they saw allocated stays in the group's profile.
func (h *Handler) StopProfiling(group string) (err error) {
	for _, m := range h.setProfiled(group, false) {
		err = errors.Join(err, m.profiles.stop())
	}
	return err
}

func (h *Handler) setProfiled(name string, on bool) []*member {
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.group(name)
	g.isProfiled = on
	return h.membersOf(g)
}
