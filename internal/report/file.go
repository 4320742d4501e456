package report

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/trace"
)

// FromFile makes the page of a trace or a JVM dump, around the snapshot of that number, or with 0 the
// best one. A trace with no snapshot still has its sizes, pauses and sites.
func FromFile(ctx context.Context, f *analyser.File, snapshot int) (*Page, error) {
	result, err := f.Analyse(ctx, snapshot)
	if err != nil && (snapshot != 0 || !errors.Is(err, analyser.ErrNoSnapshot)) {
		return nil, err
	}
	var p *Page
	if f.Format == analyser.FormatHPROF {
		p = &Page{Source: OfDump, Subtitle: "JVM heap dump", Sites: sitesOf(result.BySite), SitesNote: "Reachable objects, by the traces in the dump."}
	} else if p, err = fromTrace(ctx, f, result); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if name := filepath.Base(f.Name); p.Title == "" {
		p.Title = name
	} else {
		p.Subtitle = name
	}
	if p.Result = result; result != nil {
		p.Warnings = append(p.Warnings, result.Warnings...)
	}
	return p, nil
}

func fromTrace(ctx context.Context, f *analyser.File, result *analyser.Result) (*Page, error) {
	in, err := f.Read(ctx, "reading the events")
	if err != nil {
		return nil, err
	}
	reader, err := trace.NewReader(in)
	if err != nil {
		return nil, err
	}
	history := NewHistory(0)
	if result != nil {
		history = NewHistory(result.Snapshot.Number)
	}
	if err = reader.Copy(history); err != nil && !errors.Is(err, trace.ErrCut) {
		return nil, err
	}
	p := history.Page()
	if result == nil { // a result has its own warning of a cut
		if err != nil {
			p.Warnings = append(p.Warnings, err.Error())
		}
		p.Warnings = append(p.Warnings, "the trace has no snapshot, so the page shows who allocated the memory but not who holds it")
	}
	return p, nil
}

func sitesOf(rows []graph.SiteRow) []trace.Site {
	sites := make([]trace.Site, len(rows))
	for i, row := range rows {
		sites[i] = trace.Site{Type: row.Type, Location: row.Location, Totals: trace.Totals{LiveObjects: row.Objects, LiveBytes: row.Bytes}}
		for _, f := range row.Stack {
			sites[i].Frames = append(sites[i].Frames, trace.Function{Name: f.Function, File: f.File, Line: f.Line})
		}
	}
	return sites
}
