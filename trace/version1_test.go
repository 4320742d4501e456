package trace_test

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"testing"

	"github.com/tenure/tenure/trace"
)

func TestVersion1OpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.trace")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := trace.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	counts, digest := map[string]int{}, fnv.New64a()
	err = reader.Copy(trace.SinkFunc(func(r trace.Record) error {
		counts[r.Kind().String()]++
		_, err := fmt.Fprintf(digest, "%#v\n", version1Fields(r))
		return err
	}))
	want := map[string]int{
		"allocation": 2379, "collection": 5, "counter": 28, "delete-arena": 4, "dropped": 1, "free": 1, "function": 8,
		"generations": 7, "interval": 11, "move": 2, "object": 3727, "pins": 4, "references": 3, "refusal": 1,
		"root": 153, "site-total": 120, "snapshot": 3, "snapshot-end": 3, "stack": 31, "start": 1, "type": 16,
	}
	if err != nil || !maps.Equal(counts, want) || digest.Sum64() != 0x836a6f4ea26d141a {
		t.Errorf("%v: %v, with the digest %#x", err, counts, digest.Sum64())
	}
}

// version1Fields lists fields by name, so that adding one leaves the digest as it is.
func version1Fields(r trace.Record) []any {
	switch r := r.(type) {
	case *trace.Start:
		return []any{r.Time.UnixNano(), r.Name, r.Sample, r.Limit}
	case *trace.Function:
		return []any{r.ID, r.Name, r.File, r.Line, r.FirstLine}
	case *trace.Type:
		return []any{r.ID, r.Name, r.Array, r.Part}
	case *trace.Stack:
		return []any{r.ID, r.Type, r.Size, fmt.Sprint(r.Functions), r.Truncated}
	case *trace.Allocation:
		return []any{r.Object, r.Stack, r.Thread, r.Arena, r.Size, r.Weight, r.Existing}
	case *trace.Move:
		return []any{r.From, r.To, r.FromArena, r.ToArena}
	case *trace.Free:
		return []any{r.Object, r.Arena}
	case *trace.DeleteArena:
		return []any{r.Arena}
	case *trace.Interval:
		return []any{r.Elapsed}
	case *trace.Generations:
		return []any{r.Sizes, r.Committed, r.Limit}
	case *trace.Collection:
		return []any{
			r.Operation, r.Cause, r.Start.UnixNano(), r.Total, r.CardScan, r.CodeScan, r.DataSweep, r.CodeSweep, r.Compaction,
			r.CardsScanned, r.DecksScanned, r.CodeBlocksScanned, r.Promoted, r.Before.Generations(), r.After.Generations(),
			r.After.Tenured.LargestFree, r.After.Tenured.FreeBlocks, r.After.MarkStack, r.After.Committed, r.After.Limit,
		}
	case *trace.Refusal:
		return []any{r.Figures.Bound, r.Figures.Requested, r.Figures.Live, r.Figures.Limit, r.Thread, fmt.Sprint(r.Functions)}
	case *trace.Pins:
		return []any{r.Candidates, r.Bytes, len(r.Objects)}
	case *trace.Counter:
		return []any{r.Name, r.Value}
	case *trace.Dropped:
		return []any{r.Events}
	case *trace.SiteTotal:
		return []any{r.Stack, r.LiveObjects, r.LiveBytes, r.AllocatedObjects, r.AllocatedBytes}
	case *trace.Snapshot:
		return []any{r.Reason, r.Time.UnixNano(), r.Label, r.Limit, r.Refusal.Requested, r.Refusal.Live}
	case *trace.Root:
		return []any{r.Object, r.Holder, r.Name, r.Function, r.Charge}
	case *trace.Object:
		return append(version1References(r.References), r.ID, r.Type, r.Size, r.Arena, r.Stack, r.Weight, r.Charge, r.Label)
	case *trace.References:
		return version1References(r.References)
	case *trace.SnapshotEnd:
		return []any{r.Objects, r.Bytes, r.UnreachableObjects, r.UnreachableBytes}
	}
	return nil
}

func version1References(references []trace.Reference) (fields []any) {
	for _, r := range references {
		fields = append(fields, r.To, r.Kind, r.Weak, r.Name, r.Index, r.Function)
	}
	return fields
}
