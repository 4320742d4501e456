package profile

import (
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/trace"
)

func init() { bridge.Location = locationOf }

// locationOf names a thread's line as a site's is named, whether or not a profile is running.
func locationOf(t *gc.Thread) string {
	var definitions trace.Definitions
	sites := newSiteTable(func(r trace.Record) { _ = definitions.Write(r) }, false) // they come in order
	ids, _ := sites.functionsOf(t)
	for _, id := range ids {
		if f := definitions.Function(id); f.File != "" {
			return f.Location()
		}
	}
	return ""
}
