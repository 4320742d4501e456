package httpdebug

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/report"
)

// statusError is a fault of the request.
type statusError struct {
	status int
	text   string
	// A browser is offered links, and shown a group's heaps, or with nil all of them.
	links []report.Link
	group *group
}

func (e statusError) Error() string { return e.text }

func refuse(status int, format string, args ...any) error {
	return statusError{status: status, text: fmt.Sprintf(format, args...)}
}

// errGone leads from a closed heap to its group, which may be nil if it is forgotten.
func errGone(id heapID, g *group) error {
	if g == nil {
		return refuse(http.StatusGone, "heap %d has closed: its group's profile has what it allocated", id)
	}
	url := subject{group: g}.link("report")
	return statusError{
		status: http.StatusGone, text: fmt.Sprintf("heap %d has closed: the profile of its group, %q, has what it allocated", id, g.name),
		links: []report.Link{{Label: "Open its group", URL: url}}, group: g,
	}
}

// orGone gives errGone for a heap that closed during a request.
func (m *member) orGone(err error) error {
	if errors.Is(err, tenure.ErrClosed) {
		return errGone(m.id, m.group)
	}
	return err
}

func isGone(err error) bool {
	e, ok := errors.AsType[statusError](err)
	return ok && e.status == http.StatusGone
}

func errUnprofiled(s subject) error {
	return statusError{
		status: http.StatusConflict, text: "nothing has been profiled here: start profiling first, with a POST to " + s.link("start"),
		links: []report.Link{s.button("Start profiling", "start", s.link("report"))}, group: s.ownGroup(),
	}
}

// fail tells a program in plain text, and a browser on a page that leads on.
func (h *Handler) fail(w http.ResponseWriter, r *http.Request, err error) {
	e, ok := errors.AsType[statusError](err)
	if !ok {
		e = statusError{status: http.StatusInternalServerError, text: err.Error()}
		if errors.Is(err, tenure.ErrClosed) {
			e.status = http.StatusGone
		}
	}
	if strings.Contains(r.Header.Get("Accept"), "text/html") && e.status != http.StatusForbidden {
		page := &report.Page{Title: titleOf(e.status), Warnings: []string{e.text}, Links: append(e.links, backToList)}
		if page.Listing = h.list(e.group); send(w, e.status, page) == nil {
			return
		}
	}
	w.Header().Set("X-Go-Pprof", "1") // go tool pprof shows the text only of such a response
	http.Error(w, e.text, e.status)
}

func titleOf(status int) string {
	switch status {
	case http.StatusGone:
		return "This heap has closed"
	case http.StatusConflict:
		return "Not possible now"
	}
	return http.StatusText(status)
}
