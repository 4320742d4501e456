package argo

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	gopher "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/lua"
)

func load[T any](t testing.TB, read func(string) ([]T, error)) ([]T, *Tenure) {
	root := os.Getenv(Variable)
	if root == "" {
		t.Skipf("set %s to Argo CD's folder resource_customizations", Variable)
	}
	cases, err := read(root)
	if err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	return cases, NewTenure()
}

func TestEveryHealthCheckGivesItsExpectedResult(t *testing.T) {
	checks, runner := load(t, Checks)
	if len(checks) != 1100 {
		t.Errorf("found %d checks, and v3.5.1 has 1100", len(checks))
	}
	for _, c := range checks {
		if got, err := runner.Check(t.Context(), c); err != nil || got != c.Want {
			t.Errorf("%s: got %q, %v; want %q", c.Name, got, err, c.Want)
		}
	}
}

// The actions stamp objects with the time of day.
var digitsOfTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|\d{10,14}`)

// normalised gives a result as JSON. gopher-lua cannot tell an empty list from an empty object.
func normalised(t *testing.T, result any) string {
	text, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(digitsOfTime.ReplaceAllString(string(text), "TIME"), "[]", "{}")
}

func TestEveryActionDoesWhatItDoesOnGopherLua(t *testing.T) {
	actions, runner := load(t, Actions)
	peer := NewGopher(gopher.Options{})
	for _, a := range actions {
		got, err := runner.Act(t.Context(), a)
		want, peerErr := peer.Act(t.Context(), a)
		if raised, ok := errors.AsType[*gopher.ApiError](peerErr); ok {
			if e, ok := errors.AsType[*lua.RuntimeError](err); !ok || e.Message != raised.Object.String() {
				t.Errorf("%s on %s: got the error %v, want %v", a.Script.Path, a.Name, err, raised.Object)
			}
		} else if got, want := normalised(t, got), normalised(t, want); err != nil || got != want {
			t.Errorf("%s on %s: %v\n got %s\nwant %s", a.Script.Path, a.Name, err, got, want)
		}
	}
	t.Logf("compared %d results", len(actions))
}

func BenchmarkCheck(b *testing.B) {
	checks, runner := load(b, Checks)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := runner.Check(b.Context(), checks[i%len(checks)]); err != nil {
			b.Fatal(err)
		}
	}
}
