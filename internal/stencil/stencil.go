// Package stencil lets package profile reach a fast path of package trace that users do not need.
package stencil

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// MaxTargets is the most references that a Stencil has.
const MaxTargets = 23

// Stencil writes object records like its model: of the same type, with references of the same kinds
// and names, and neither tracked, charged nor labelled.
type Stencil interface {
	// Write reports false, and writes nothing, once the writer has ended the model's block.
	Write(id object.Ref, size stats.Bytes, arena stats.Space, slots []object.Value) bool
}

// Cut makes a Stencil of the *trace.Object that a *trace.Writer has just written, or gives nil.
// targets are the slots that its references are in. Package trace sets it.
var Cut func(writer, model any, targets []uint8) Stencil
