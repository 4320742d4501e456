// Package report draws a heap as one HTML page that needs no network. docs/report.md describes it.
//
// Go writes the prose and the tables, through html/template. The scripts in web/page draw the charts
// and the tree from one JSON value (charts.go), and put the guest's names only into text nodes.
// Every list and every text is bounded, so the page is too.
package report

import (
	"bytes"
	"io"
	"time"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Page is what is known of a heap. A section without data says why. Any text may be the guest's.
type Page struct {
	Source   Source
	Title    string
	Subtitle string
	Warnings []string
	Links    []Link

	Result   *analyser.Result
	Activity *Activity
	Sites    []trace.Site
	// SitesNote says how the sites were counted.
	SitesNote string
	Times     []trace.TimedStack
	// SampledFor is how long Times was sampled for, if the reader asked for that.
	SampledFor time.Duration
	Room       *stats.Room
	// RoomNote says when the room was measured.
	RoomNote string
	Pins     *stats.Pins
	Counters []trace.Counter
	Listing  *Listing
}

// Link leads to another page of a server, or with Post is a button that changes its state.
type Link struct {
	Label, URL string
	Post       bool
	Seconds    int // that the answer takes
}

// Listing is a host's heaps and their groups, each with the largest first.
type Listing struct {
	Groups, Heaps []Entry
}

// Entry is a heap or a group of them.
type Entry struct {
	Name, URL string
	Anchor    string // the id of its row
	Group     string // of a heap
	// Open and Closed count a group's heaps.
	Open, Closed          int64
	Committed, Limit      stats.Bytes
	Allocated             stats.Bytes
	Collections, Refusals int64
	Profiling             Profiling
	Links                 []Link
}

// Profiling is whether a heap is profiled, and by whom.
type Profiling string

// The values are what the list shows.
const (
	Unprofiled     Profiling = "off"
	Profiled       Profiling = "on"
	ProfiledByHost Profiling = "on, by the host"
)

// Write writes the whole page, or nothing if it cannot be made.
func (p *Page) Write(out io.Writer) error {
	charts, err := p.encodeCharts()
	if err != nil {
		return err
	}
	assets := loadAssets()
	var page bytes.Buffer
	if err := assets.template.Execute(&page, view{p, assets, charts}); err != nil {
		return err
	}
	_, err = page.WriteTo(out)
	return err
}
