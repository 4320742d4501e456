package analyser

import (
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// Document is a Result as JSON.
type Document struct {
	Origin
	// Objects counts the unreachable ones too. Bytes does not.
	Objects            int64       `json:"objects"`
	ReachableObjects   int64       `json:"reachable_objects"`
	UnreachableObjects int64       `json:"unreachable_objects"`
	Bytes              stats.Bytes `json:"bytes"`
	UnreachableBytes   stats.Bytes `json:"unreachable_bytes"`
	// These are parts of Bytes.
	SoftBytes        stats.Bytes     `json:"soft_bytes,omitempty"`
	FinalizableBytes stats.Bytes     `json:"finalizable_bytes,omitempty"`
	Suspects         []graph.Suspect `json:"suspects"`
	Types            []graph.TypeRow `json:"types"`
}

// Document gives the result's figures.
func (r *Result) Document() Document {
	return Document{
		Origin: r.Origin, Objects: r.Reachable.Objects + r.Unreachable.Objects,
		ReachableObjects: r.Reachable.Objects, UnreachableObjects: r.Unreachable.Objects,
		Bytes: r.Reachable.Bytes, UnreachableBytes: r.Unreachable.Bytes, Suspects: r.Suspects, Types: r.ByType,
		SoftBytes: r.Loose.Soft, FinalizableBytes: r.Loose.Finalizable,
	}
}
