package httpdebug

import (
	"slices"
	"strconv"

	"github.com/tenure/tenure/trace"
)

// Guests choose the names in their stacks, and a group lasts for ever. So sums keep sites apart only
// until their descriptions fill maxSumsText, or number maxSums, and put later ones together.
const (
	maxSums     = 10_000
	maxSumsText = 4 << 20
)

// siteSums adds up the sites of several profiles, whose ids mean nothing to each other.
type siteSums struct {
	sites []trace.Site
	index map[string]int
	text  int
}

// addAllocated is for a profile that has ended, of which nothing counts as live.
func (s *siteSums) addAllocated(sites []trace.Site) {
	for _, site := range sites {
		if site.LiveObjects, site.LiveBytes = 0, 0; site.AllocatedBytes > 0 {
			s.add(site)
		}
	}
}

func (s *siteSums) add(sites ...trace.Site) {
	for _, site := range sites {
		s.addOne(site)
	}
}

func (s *siteSums) addOne(site trace.Site) {
	key := describe(site)
	if _, ok := s.index[key]; !ok && (len(s.sites) >= maxSums || s.text >= maxSumsText) {
		site = trace.Site{Type: "(other sites)", Totals: site.Totals}
		key = describe(site)
	}
	if i, ok := s.index[key]; ok {
		s.sites[i].Add(site.Totals)
		return
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	s.index[key], s.sites, s.text = len(s.sites), append(s.sites, site), s.text+len(key)
}

// describe is equal for sites with the same type and frames.
func describe(site trace.Site) string {
	key := strconv.AppendQuote(nil, site.Type)
	for _, f := range site.Frames {
		key = strconv.AppendInt(strconv.AppendQuote(strconv.AppendQuote(key, f.Name), f.File), int64(f.Line), 10)
	}
	return string(key)
}

func (s *siteSums) list() []trace.Site { return slices.Clone(s.sites) }
