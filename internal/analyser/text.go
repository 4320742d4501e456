package analyser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure/tenure/internal/graph"
)

// Heading says which snapshot was read.
func (o Origin) Heading() string {
	s := o.Snapshot
	text := fmt.Sprintf("snapshot %d of %d, taken %s", s.Number, o.Snapshots, s.Occasion())
	if s.Limit > 0 && s.Requested > 0 {
		text += fmt.Sprintf(" (limit %v)", s.Limit)
	}
	if o.Format == FormatHPROF {
		text += fmt.Sprintf("; sizes assume %d-byte headers and %d-byte references", o.Layout.Header, o.Layout.Reference)
	}
	if o.Layout.Alignment > 8 {
		text += fmt.Sprintf(", aligned to %d bytes", o.Layout.Alignment)
	}
	return text
}

// Totals gives the reachable and the unreachable in a line.
func (r *Result) Totals() string {
	var loose []string
	if r.Loose.Soft > 0 {
		loose = append(loose, fmt.Sprint(r.Loose.Soft, " only through soft references"))
	}
	if r.Loose.Finalizable > 0 {
		loose = append(loose, fmt.Sprint(r.Loose.Finalizable, " waiting for finalization"))
	}
	text := fmt.Sprintf("%v in %s reachable", r.Reachable.Bytes, graph.Quantity(r.Reachable.Objects, "object"))
	if loose != nil {
		text += " (" + strings.Join(loose, ", ") + ")"
	}
	return fmt.Sprintf("%s; %v in %s unreachable", text, r.Unreachable.Bytes, graph.Quantity(r.Unreachable.Objects, "object"))
}

// Brief gives the sentences of the largest few suspects, and of every refused request.
func (r *Result) Brief(most int) string {
	return SuspectsText(slices.DeleteFunc(slices.Clone(r.Suspects), func(s graph.Suspect) bool {
		if s.RequestedBytes == 0 {
			most--
		}
		return s.RequestedBytes == 0 && most < 0
	}))
}

// SuspectsText gives a sentence for each suspect, with its paths beneath.
func SuspectsText(suspects []graph.Suspect) string {
	var text strings.Builder
	for _, s := range suspects {
		fmt.Fprintln(&text, s)
		if s.Path != s.Holder {
			fmt.Fprintln(&text, "    path:", s.Path)
		}
		if s.AlsoHeldBy != "" {
			fmt.Fprintln(&text, "    also held by:", s.AlsoHeldBy)
		}
	}
	return text.String()
}
