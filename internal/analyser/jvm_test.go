package analyser

import (
	"os"
	"strings"
	"testing"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/jvm"
	"github.com/tenure/tenure/stats"
)

func analyseFile(t *testing.T, path string) *Result {
	return must(analyseBytes(t, must(os.ReadFile(path)), 0))
}

func expectTheJVMsHistogram(t *testing.T, java jvm.Java, options ...string) map[string]graph.Count {
	path, histogram := java.Shapes(t, options...)
	counts := map[string]graph.Count{}
	for _, row := range analyseFile(t, path).ByType {
		counts[row.Name] = graph.Count{Objects: row.Objects + row.UnreachableObjects, Bytes: row.Bytes + row.UnreachableBytes}
	}
	arrays := map[string]string{"[S": "short[]", "[D": "double[]", "[F": "float[]", "[LShapes$Pair;": "Shapes$Pair[]"}
	compared := 0
	for _, row := range histogram {
		name, isArray := arrays[row.Class]
		if !isArray {
			name = row.Class
		}
		// A few objects come and go between the histogram and the dump, so the size of one is compared.
		if got := counts[name]; name == "java.lang.Class" {
			if missing := row.Bytes - int64(got.Bytes); max(missing, -missing) > row.Bytes/100 {
				t.Errorf("%v: classes have %d bytes, and the JVM has %v", options, got.Bytes, row)
			}
		} else if isArray || got.Objects > 0 {
			if compared++; got.Objects == 0 || int64(got.Bytes)*row.Objects != row.Bytes*got.Objects {
				t.Errorf("%v: got %d, and the JVM has %v", options, got, row)
			}
		}
	}
	if compared < 300 || counts["Shapes$Pair"].Objects != 1000 {
		t.Errorf("%v: %d classes were compared", options, compared)
	}
	return counts
}

func TestSizesAreThoseOfTheJVMsHistogram(t *testing.T) {
	t.Parallel()
	expectTheJVMsHistogram(t, jvm.Default, "-XX:ObjectAlignmentInBytes=16")
}

func TestSizesFollowWideReferences(t *testing.T) {
	t.Parallel()
	expectTheJVMsHistogram(t, jvm.Default, "-XX:-UseCompressedOops")
}

func TestSizesFollowCompactHeadersAndTheStacksOfVirtualThreads(t *testing.T) {
	t.Parallel()
	if got := expectTheJVMsHistogram(t, jvm.Java25(t), "-XX:+UseCompactObjectHeaders")["jdk.internal.vm.StackChunk"]; got.Bytes < 100*stats.KiB {
		t.Errorf("the stacks are %v", got)
	}
}

func expectHolders(t *testing.T, java jvm.Java) {
	first, second := java.Holders(t)
	before, after := analyseFile(t, first), analyseFile(t, second)
	diff := must(graph.Compare(before.Analysis, after.Analysis))
	for i, want := range []struct {
		holder, contents string
		count            int
		bytes            stats.Bytes
	}{
		{"thread 'worker-*' > ThreadLocal Holders.TRAIL", "5,023 × byte[], with 5,023 × Holders$AuditEvent", 23, 5_200_000},
		{"local of Holders.serve", "40 × byte[], with 40 × Holders$Request", 40, 4_000_000},
		{"static field Holders.IMAGES", "300 × int[], with 300 × Holders$Image, held through soft references", 1, 3_030_000},
		{"Finalizer behind Holders$Connection.finalize", "499 × byte[], with 499 × Holders$Connection, waiting for finalization", 1, 2_010_000},
	} {
		isNear := func(got stats.Bytes) bool { return max(got-want.bytes, want.bytes-got) < want.bytes/100 }
		if s := after.Suspects[i]; !strings.Contains(s.Path, want.holder) || s.Contents() != want.contents || s.HolderCount != want.count || !isNear(s.RetainedBytes) {
			t.Errorf("got %#v, want %v", s, want)
		}
		if row := diff.Holders[i]; !strings.Contains(row.Name, want.holder) || row.Holders != want.count || !isNear(row.Growth()) {
			t.Errorf("got %v, want %v", row, want)
		}
	}
}

func TestLeaksAcrossThreadsAndBehindReferencesAreNamed(t *testing.T) {
	t.Parallel()
	expectHolders(t, jvm.Default)
}

func TestLeaksAcrossVirtualThreadsAreNamed(t *testing.T) {
	t.Parallel()
	expectHolders(t, jvm.Java25(t))
}
