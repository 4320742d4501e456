// Package examples_test runs the tests of the example that is a module of its own.
package examples_test

import (
	"testing"

	_ "github.com/tenure/tenure" // a change to it must spoil the cached result
	"github.com/tenure/tenure/internal/nested"
)

func TestTinyBuildsOnThePublicAPIAlone(t *testing.T) { nested.Test(t, "tiny", "../docs/guide.md") }
