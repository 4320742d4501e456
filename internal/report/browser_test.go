package report_test

import (
	"testing"

	_ "github.com/tenure/tenure/httpdebug" // a change to it must spoil the cached result
	"github.com/tenure/tenure/internal/nested"
)

func TestInABrowser(t *testing.T) { nested.Test(t, "browser") }
