package httpdebug

import (
	"testing"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

func TestEndlessSitesTakeBoundedRoomAndLoseNoBytes(t *testing.T) {
	var sums siteSums
	for line := range 3 * maxSums {
		site := trace.Site{Type: "table", Frames: []trace.Function{{Line: line}}, Totals: trace.Totals{AllocatedBytes: 1}}
		sums.addAllocated([]trace.Site{site, site})
	}
	var total stats.Bytes
	for _, site := range sums.list() {
		total += site.AllocatedBytes
	}
	if len(sums.sites) != maxSums+1 || total != 6*maxSums || sums.sites[0].AllocatedBytes != 2 {
		t.Errorf("%d sites have %d bytes, the first %d", len(sums.sites), total, sums.sites[0].AllocatedBytes)
	}
}
