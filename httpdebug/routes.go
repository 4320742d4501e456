package httpdebug

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

type route struct {
	method string
	serve  func(*Handler, http.ResponseWriter, *http.Request) error
}

// routes go by the last segment of the path, and all links are relative, so that a Handler need not
// know where it is mounted.
var routes = map[string]route{
	"":         {http.MethodGet, (*Handler).serveList},
	"report":   {http.MethodGet, (*Handler).serveReport},
	"snapshot": {http.MethodGet, (*Handler).serveSnapshot},
	"pprof":    {http.MethodGet, (*Handler).servePprof},
	"profile":  {http.MethodGet, (*Handler).serveCPU},
	"start":    {http.MethodPost, (*Handler).serveStart},
	"stop":     {http.MethodPost, (*Handler).serveStop},
}

const listURL = "./"

// ServeHTTP answers a request. Only a POST changes anything, and a browser's must come from the same origin.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Frame-Options", "DENY")
	if err := h.route(w, r); err != nil {
		h.fail(w, r, err)
	}
}

func (h *Handler) route(w http.ResponseWriter, r *http.Request) error {
	name := r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]
	route, ok := routes[name]
	if !ok {
		return refuse(http.StatusNotFound, "there is no page %q: the list of heaps is at a path that ends in a slash", name)
	}
	if r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet) {
		w.Header().Set("Allow", route.method)
		return refuse(http.StatusMethodNotAllowed, "this takes a %s", route.method)
	}
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return refuse(http.StatusForbidden, "%v", err)
	}
	return route.serve(h, w, r)
}

// subject is what a request is about: a heap, or else a group.
type subject struct {
	member *member
	group  *group
}

// subjectOf reads ?heap=ID or ?group=NAME. With neither it gives the only heap, if there is just one.
func (h *Handler) subjectOf(r *http.Request) (subject, error) {
	query := r.URL.Query()
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case query.Has("heap") && query.Has("group"):
		return subject{}, refuse(http.StatusBadRequest, "name a heap or a group, not both")
	case query.Has("group"):
		if g := h.groups[query.Get("group")]; g != nil {
			return subject{group: g}, nil
		}
		return subject{}, refuse(http.StatusNotFound, "there is no group %q", query.Get("group"))
	case query.Has("heap"):
		id, err := strconv.ParseUint(query.Get("heap"), 10, 64)
		if err != nil || id == 0 || heapID(id) > h.lastID {
			return subject{}, refuse(http.StatusNotFound, "there is no heap %q: heaps go by their numbers in the list", query.Get("heap"))
		} else if h.members[heapID(id)] == nil {
			return subject{}, errGone(heapID(id), h.closed.groupOf(heapID(id)))
		}
		return subject{member: h.members[heapID(id)]}, nil
	}
	for _, only := range h.members {
		if len(h.members) == 1 {
			return subject{member: only}, nil
		}
	}
	return subject{}, refuse(http.StatusBadRequest, "%d heaps are open: add ?heap=NUMBER or ?group=NAME", len(h.members))
}

// ownGroup gives the group that s is, or is in.
func (s subject) ownGroup() *group {
	if s.member != nil {
		return s.member.group
	}
	return s.group
}

// link gives the URL of a route for s.
func (s subject) link(route string) string {
	if s.member != nil {
		return fmt.Sprintf("%s?heap=%d", route, s.member.id)
	}
	return route + "?group=" + url.QueryEscape(s.group.name)
}
