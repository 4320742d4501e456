package httpdebug

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

// serveSnapshot goes through a temporary file, so that a slow client keeps no thread stopped.
func (h *Handler) serveSnapshot(w http.ResponseWriter, r *http.Request) error {
	s, err := h.subjectOf(r)
	if err != nil {
		return err
	} else if s.member == nil {
		return refuse(http.StatusBadRequest, "a snapshot is of one heap, not of a group")
	}
	file, err := os.CreateTemp("", "tenure-*.trace")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(file.Close(), os.Remove(file.Name())) }() // the response is over
	err = s.member.inTurn(r.Context(), func(heap *tenure.Heap) error {
		out := trace.NewWriter(file)
		if err := profile.Dump(heap, untilDone(r.Context(), out.Write)); err != nil {
			return err
		}
		return out.Close()
	})
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err == nil {
		sendFile(w, fmt.Sprintf("heap-%d.trace", s.member.id), io.NewSectionReader(file, 0, size), size)
	}
	return err
}

// servePprof stops no thread.
func (h *Handler) servePprof(w http.ResponseWriter, r *http.Request) error {
	s, err := h.subjectOf(r)
	if err != nil {
		return err
	} else if r.URL.Query().Has("seconds") {
		return refuse(http.StatusBadRequest, "there are no profiles over some seconds: fetch two, and compare them with -diff_base")
	}
	heap := export.Heap{Start: time.Now()}
	var isProfiled bool
	if s.member != nil {
		heap.Sites, isProfiled = s.member.profiles.sites(), s.member.profiles.follow() != report.Unprofiled
	} else {
		heap.Sites = h.sitesOf(s.group)
		h.mu.Lock()
		isProfiled = s.group.isProfiled
		h.mu.Unlock()
	}
	if !isProfiled && len(heap.Sites) == 0 {
		return errUnprofiled(s)
	}
	var data bytes.Buffer
	if err := export.Pprof(&data, heap); err != nil {
		return err
	}
	sendFile(w, "heap.pb.gz", &data, int64(data.Len()))
	return nil
}

// sendFile makes a response a download.
func sendFile(w http.ResponseWriter, name string, content io.Reader, size int64) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	_, _ = io.Copy(w, content) // the length tells the client of a failure
}
