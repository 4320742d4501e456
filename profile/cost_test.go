package profile_test

import (
	"io"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
)

func BenchmarkSnapshotOfATree(b *testing.B) {
	const objects = 1 << 16
	state := must(lua.New(lua.Options{}))
	defer state.Close(b.Context()) //nolint:errcheck // it has no finalizers
	p := must(profile.Start(state.Heap(), profile.Options{Trace: io.Discard}))
	must(state.RunString(b.Context(), "tree", "local function tree(n) return n == 0 and {} or {tree(n - 1), tree(n - 1)} end kept = tree(15)"))
	check(state.Heap().Collect(1))
	for b.Loop() {
		check(p.Snapshot(""))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/objects, "ns/object")
}
