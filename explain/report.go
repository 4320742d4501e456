package explain

import (
	"fmt"
	"strings"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

const maxSites = 10

// Report is an explanation. Its texts are safe to print: control characters in them are escaped.
type Report struct {
	Objects            int64       `json:"objects"` // the unreachable ones too
	UnreachableObjects int64       `json:"unreachable_objects"`
	Bytes              stats.Bytes `json:"bytes"` // reachable, with the host's charges
	UnreachableBytes   stats.Bytes `json:"unreachable_bytes"`

	// Suspects has the largest first, after a huge request that was refused, or before it if the heap has
	// grown since. It is empty if SitesOnly is set.
	Suspects []Suspect `json:"suspects"`
	// Sites has the ten that hold the most.
	Sites []Site `json:"sites"`
	// SitesOnly says that the graph did not fit in the allowance.
	SitesOnly bool `json:"sites_only"`
}

// Suspect is a place where memory accumulates, or a refused request. No two suspects of one report overlap.
type Suspect struct {
	// RetainedBytes would come free with the suspect, once it has no holder.
	RetainedBytes stats.Bytes `json:"retained_bytes"`
	Share         float64     `json:"share"` // of the reachable bytes, 0 to 1
	Objects       int64       `json:"objects"`
	// Path leads from a root to the suspect in the guest's names, in fewer than 300 characters.
	Path string `json:"path"`
	// Holder is the end of Path, from its last variable on.
	Holder string `json:"holder"`
	// HolderCount counts the holders like it, such as handles or recursive calls, that are taken together.
	// Their Path has * where they differ.
	HolderCount int `json:"holder_count"`
	// AlsoHeldBy is another path to these objects, if dropping the holder would not free most of them.
	AlsoHeldBy string `json:"also_held_by,omitempty"`
	// LinkedList says that the objects form a chain, and that Path leads to its head.
	LinkedList bool `json:"linked_list,omitempty"`
	// Type has most of the bytes, in TypeObjects objects.
	Type        string `json:"type"`
	TypeObjects int64  `json:"type_objects"`
	// Line is the file:line that is known to have allocated the most: LineShare of the bytes, 0 to 1.
	// Location is the same, but empty if more bytes than that have no known line, as when they are older
	// than the profile.
	Location  string  `json:"location"`
	Line      string  `json:"line,omitempty"`
	LineShare float64 `json:"line_share,omitempty"`
	// RequestedBytes marks the heap's latest refusal, if that was of more than twice the reachable bytes.
	// It holds nothing, and Location is the line that asked, if the runtime says.
	RequestedBytes stats.Bytes `json:"requested_bytes,omitempty"`
}

// String says it in a sentence.
func (s Suspect) String() string { return s.internal().String() }

func (s Suspect) internal() graph.Suspect {
	return graph.Suspect{Holding: graph.Holding(s)}
}

// Site counts the reachable objects of one type from one line: an estimate, if the profile samples.
type Site struct {
	Location    string      `json:"location"` // file:line, if it is known
	Type        string      `json:"type"`
	LiveObjects int64       `json:"live_objects"`
	LiveBytes   stats.Bytes `json:"live_bytes"`
}

// String says it in a sentence.
func (s Site) String() string {
	text := fmt.Sprintf("%v is in %s", s.LiveBytes, graph.Quantity(s.LiveObjects, s.Type))
	if s.Location != "" {
		text += ", allocated at " + s.Location
	}
	return text
}

func newReport(totals *analyser.Totaller, result *analyser.Result) *Report {
	r := &Report{
		Objects: totals.Reachable.Objects + totals.Unreachable.Objects, UnreachableObjects: totals.Unreachable.Objects,
		Bytes: totals.Reachable.Bytes, UnreachableBytes: totals.Unreachable.Bytes,
		Suspects: []Suspect{}, Sites: []Site{}, SitesOnly: result == nil,
	}
	sites := totals.Sites()
	for _, s := range sites[:min(len(sites), maxSites)] {
		r.Sites = append(r.Sites, Site{s.Location, s.Type, s.Objects, s.Bytes})
	}
	if result != nil {
		for _, s := range result.Suspects {
			r.Suspects = append(r.Suspects, Suspect(s.Holding))
		}
	}
	return r
}

// String gives the suspects with their paths, or else the sites, on lines of their own.
func (r *Report) String() string {
	if !r.SitesOnly {
		suspects := make([]graph.Suspect, len(r.Suspects))
		for i, s := range r.Suspects {
			suspects[i] = s.internal()
		}
		return analyser.SuspectsText(suspects)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%v is reachable; the allowance is too small to say who holds it\n", r.Bytes)
	for _, s := range r.Sites {
		fmt.Fprintln(&text, s)
	}
	return text.String()
}
