package httpdebug

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/tenure/tenure/internal/report"
)

// links gives what can be done with s. Its buttons lead back to the page that shows them.
func (s subject) links(profiling report.Profiling, back string) (links []report.Link) {
	switch profiling {
	case report.Unprofiled:
		links = append(links, s.button("Start profiling", "start", back))
	case report.Profiled:
		links = append(links, s.button("Stop profiling", "stop", back))
	}
	if s.member != nil {
		links = append(links, report.Link{Label: "Snapshot", URL: s.link("snapshot")})
	}
	return append(links, report.Link{Label: "Heap pprof", URL: s.link("pprof")}, sampler("CPU pprof", s.link("profile")+"&"))
}

// linkSeconds is how long the page's links sample time for: someone is waiting.
const linkSeconds = 5

// sampler completes a URL whose query is open.
func sampler(label, url string) report.Link {
	return report.Link{Label: label, URL: fmt.Sprint(url, "seconds=", linkSeconds), Seconds: linkSeconds}
}

func (s subject) timeSampler() report.Link { return sampler("Sample time", s.link("report")+"&") }

func (s subject) button(label, route, back string) report.Link {
	return report.Link{Label: label, URL: s.link(route) + "&back=" + url.QueryEscape(back), Post: true}
}

func (h *Handler) serveStart(w http.ResponseWriter, r *http.Request) error {
	return h.change(w, r, func(m *member) error { return m.profiles.start(m.name) }, h.StartProfiling)
}

func (h *Handler) serveStop(w http.ResponseWriter, r *http.Request) error {
	return h.change(w, r, func(m *member) error {
		if m.profiles.follow() == report.ProfiledByHost {
			return refuse(http.StatusConflict, "the host started this profile, and only it can stop it")
		}
		return m.profiles.stop()
	}, h.StopProfiling)
}

// change acts on a heap or a group, and then leads back.
func (h *Handler) change(w http.ResponseWriter, r *http.Request, onHeap func(*member) error, onGroup func(string) error) error {
	s, err := h.subjectOf(r)
	if s.member != nil {
		err = onHeap(s.member)
	} else if s.group != nil {
		err = onGroup(s.group.name)
	}
	if err == nil {
		w.Header().Set("Location", wayBack(r)) // http.Redirect would make it absolute, without any stripped prefix
		w.WriteHeader(http.StatusSeeOther)
	}
	return err
}

// wayBack gives the page that ?back= names. That can only be a report, or else the list.
func wayBack(r *http.Request) string {
	asked, err := url.Parse(r.URL.Query().Get("back"))
	if err != nil {
		return listURL
	}
	back := url.URL{Path: listURL, Fragment: asked.Fragment}
	if asked.Path == "report" {
		back.Path, back.RawQuery = asked.Path, asked.Query().Encode()
	}
	return back.String()
}
