package httpdebug

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/profile/pprof"
)

const (
	defaultSampling = 30 * time.Second // as in net/http/pprof
	longestSampling = time.Hour
)

// sampling is a CPU profile that a request is waiting for. A zero subject stands for all heaps.
type sampling struct {
	subject
	cpu *profile.CPU
}

func (s *sampling) covers(m *member) bool {
	return s.member == m || s.group == m.group || s.subject == subject{}
}

// add leaves out a heap that has closed, and one that comes too late.
func (s *sampling) add(m *member) error {
	heap, name := m.heap.Value(), m.name
	if heap == nil {
		return nil
	} else if s.subject == (subject{}) {
		name = m.group.name + "/" + name
	}
	if err := s.cpu.Add(name, heap); err != nil && !errors.Is(err, tenure.ErrClosed) && !errors.Is(err, profile.ErrStopped) {
		return fmt.Errorf("httpdebug: sampling %q: %w", m.name, err)
	}
	return nil
}

// joinSamplings is for a member that has just been admitted.
func (h *Handler) joinSamplings(m *member) (err error) {
	h.mu.Lock()
	samplings := h.samplings
	h.mu.Unlock()
	for _, s := range samplings {
		if s.covers(m) {
			err = errors.Join(err, s.add(m))
		}
	}
	return err
}

// sampleTime profiles the heaps of s for a while, with those that are added or closed meanwhile. It ends early,
// with what it has found, if its one heap closes or ctx ends, as a server's does when it shuts down.
func (h *Handler) sampleTime(ctx context.Context, s subject, d time.Duration) (profile.CPUTime, error) {
	this := &sampling{s, profile.StartCPU()}
	var members []*member
	h.mu.Lock()
	h.samplings = append(slices.Clip(h.samplings), this)
	for _, m := range h.members {
		if this.covers(m) {
			members = append(members, m)
		}
	}
	h.mu.Unlock()

	var err error
	for _, m := range members {
		err = errors.Join(err, this.add(m))
	}
	var retired <-chan struct{}
	if s.member != nil {
		retired = s.member.retired
	}
	if err == nil {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		case <-retired:
		}
	}
	h.mu.Lock()
	h.samplings = slices.DeleteFunc(slices.Clone(h.samplings), func(other *sampling) bool { return other == this })
	h.mu.Unlock()
	found, stopErr := this.cpu.Stop()
	return found, errors.Join(err, stopErr)
}

// samplingTime reads ?seconds=N, and keeps the server's WriteTimeout from cutting that short.
func samplingTime(w http.ResponseWriter, r *http.Request, otherwise time.Duration) (time.Duration, error) {
	d := otherwise
	if text := r.URL.Query().Get("seconds"); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if isInRange := seconds > 0 && seconds <= longestSampling.Seconds(); err != nil || !isInRange {
			return 0, refuse(http.StatusBadRequest, "seconds is %q, and must be a number above 0 and at most %v", text, longestSampling.Seconds())
		}
		d = time.Duration(seconds * float64(time.Second))
	}
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.WriteTimeout > 0 {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(d + server.WriteTimeout)) // a wrapper may not let it
	}
	return d, nil
}

func (h *Handler) serveCPU(w http.ResponseWriter, r *http.Request) (err error) {
	var s subject
	if query := r.URL.Query(); query.Has("heap") || query.Has("group") {
		if s, err = h.subjectOf(r); err != nil {
			return err
		}
	}
	d, err := samplingTime(w, r, defaultSampling)
	if err != nil {
		return err
	}
	found, err := h.sampleTime(r.Context(), s, d)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := pprof.WriteCPU(&data, found); err != nil {
		return err
	}
	sendFile(w, "cpu.pb.gz", &data, int64(data.Len()))
	return nil
}
