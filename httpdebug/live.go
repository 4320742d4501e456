package httpdebug

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// turn holds a token while a heap is being read, so that many requests cost the memory of one.
var turn = make(chan struct{}, 1)

// inTurn gives m's heap to read, which must wait for no client.
func (m *member) inTurn(ctx context.Context, read func(*tenure.Heap) error) error {
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if heap := m.heap.Value(); heap != nil {
		return m.orGone(read(heap))
	}
	return errGone(m.id, m.group)
}

var backToList = report.Link{Label: "All heaps", URL: listURL}

func (h *Handler) serveReport(w http.ResponseWriter, r *http.Request) error {
	s, err := h.subjectOf(r)
	if err != nil {
		return err
	}
	sampledFor, err := samplingTime(w, r, 0)
	var sampled profile.CPUTime
	if sampledFor > 0 { // before the snapshot, which would stop the guest
		sampled, err = h.sampleTime(r.Context(), s, sampledFor)
	}
	if err != nil {
		return err
	} else if s.group != nil {
		page := h.groupPage(s.group)
		page.Times, page.SampledFor = sampled.Stacks, sampledFor
		return send(w, http.StatusOK, page)
	}
	var html bytes.Buffer
	err = s.member.inTurn(r.Context(), func(heap *tenure.Heap) error {
		page, err := s.member.page(r.Context(), heap, cmp.Or(max(h.Allowance, 0), defaultAllowance))
		if err != nil {
			return err
		}
		page.Times, page.SampledFor = sampled.Stacks, sampledFor
		return page.Write(&html)
	})
	if err == nil {
		sendHTML(w, http.StatusOK, &html)
	} else if sampledFor > 0 && (isGone(err) || s.member.isRetired()) {
		page := h.groupPage(s.member.group)
		page.Times, page.SampledFor = sampled.Stacks, sampledFor
		page.Warnings = []string{fmt.Sprintf("%s closed while it was sampled: the time is its own, and the rest is its group's", s.member.title())}
		return send(w, http.StatusOK, page)
	}
	return err
}

func send(w http.ResponseWriter, status int, page *report.Page) error {
	var html bytes.Buffer
	err := page.Write(&html)
	if err == nil {
		sendHTML(w, status, &html)
	}
	return err
}

func sendHTML(w http.ResponseWriter, status int, html *bytes.Buffer) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // only a client that has left can fail it
}

func (h *Handler) groupPage(g *group) *report.Page {
	return &report.Page{
		Source: report.OfGroup, Title: g.title(), Subtitle: "A group of heaps", Links: []report.Link{backToList, subject{group: g}.timeSampler()},
		Listing: h.list(g), Sites: h.sitesOf(g),
		SitesNote: "Added up over the heaps that were profiled, closed ones included. Live means not yet freed, in a heap that is being profiled.",
	}
}

func (m *member) page(ctx context.Context, heap *tenure.Heap, allowance stats.Bytes) (*report.Page, error) {
	history, profiling, sites := report.NewHistory(1), m.profiles.follow(), m.profiles.earlier()
	result, err := m.analyse(ctx, heap, allowance, history)
	if err != nil && !errors.Is(err, graph.ErrAllowance) {
		return nil, err
	}
	s, page := subject{member: m}, history.Page()
	page.Source, page.Title, page.Subtitle, page.Result = report.OfHeap, m.title(), "In group "+m.group.title(), result
	page.Links = []report.Link{backToList, {Label: "Its group", URL: subject{group: m.group}.link("report")}, s.timeSampler()}
	page.Links = append(page.Links, s.links(profiling, s.link("report"))...)
	sites.add(page.Sites...)
	page.Sites, page.Warnings = sites.list(), nil // whatever a ring has dropped, the history has it
	if err != nil {
		page.Warnings = append(page.Warnings, fmt.Sprintf(
			"finding who holds the memory needs more than the allowance of %v: download a snapshot, and give it to 'tenure report'", allowance))
	}
	switch {
	case profiling == report.ProfiledByHost:
		page.Subtitle += " · profiled by its host"
	case profiling == report.Profiled:
		page.Subtitle += " · being profiled"
	case len(page.Sites) > 0:
		page.SitesNote = "Live means not yet freed when profiling stopped."
		page.Warnings = append(page.Warnings, "profiling has stopped: the sites, and the live and allocated bytes by call, are as it left them")
	default:
		page.Warnings = append(page.Warnings, "this heap is not being profiled, so the lines that allocated its objects are unknown")
	}
	room, err := m.measure(heap)
	page.Activity, page.Room, page.RoomNote = m.history(), &room, "As of now."
	return page, err
}

// analyse takes a snapshot, of which history gets the whole even if the graph does not fit.
// The threads stop for the snapshot only.
func (m *member) analyse(ctx context.Context, heap *tenure.Heap, allowance stats.Bytes, history *report.History) (*analyser.Result, error) {
	var census analyser.Census
	var loadErr error
	dump := func(loader trace.Sink) error {
		return profile.Dump(heap, untilDone(ctx, func(r trace.Record) error {
			if loadErr == nil {
				loadErr = loader.Write(r)
			}
			return errors.Join(census.Write(r), history.Write(r))
		}))
	}
	g, err := graph.Build(ctx, graph.Options{Allowance: allowance}, func(b *graph.Builder) error {
		err := dump(analyser.NewLoader(b))
		return cmp.Or(err, loadErr)
	})
	if errors.Is(err, graph.ErrAllowance) && len(census.Snapshots) == 0 { // not even an empty graph fits
		loadErr = err
		err = cmp.Or(dump(nil), err)
	}
	if err != nil {
		return nil, err
	}
	analysis, err := graph.Analyse(g)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	census.CopyRefusals(&m.requests)
	return census.Result(analysis), nil
}

// untilDone lets a heap's threads go on as soon as the client has left.
func untilDone(ctx context.Context, write trace.SinkFunc) trace.SinkFunc {
	return func(r trace.Record) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return write(r)
	}
}
