package analyser

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/internal/jvm"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func analyseBytes(t *testing.T, data []byte, number int) (*Result, error) {
	f, err := OpenAt(t.Context(), "file", bytes.NewReader(data), int64(len(data)), Options{})
	if err != nil {
		return nil, err
	}
	return f.Analyse(t.Context(), number)
}

// gzipped has many members, as jcmd's files do.
func gzipped(data []byte) []byte {
	var out bytes.Buffer
	for member := range slices.Chunk(data, 100_000) {
		w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
		must(w.Write(member))
		must(0, w.Close())
	}
	return out.Bytes()
}

func TestPublicDumpsHaveTheObjectsThatVisualVMCounts(t *testing.T) {
	for name, want := range map[string]int64{
		"hprof-32.bin": 2565, "sun_jdk6_31_hprofagent_compressedOops.hprof": 2456,
		"sun_jdk6_30_x64_compressedOops.hprof": 3975, "oracle_jdk8_05_x64.hprof": 14637,
	} {
		data, err := os.ReadFile(filepath.Join("../../../shared/hprof/dumps", name))
		if err != nil {
			t.Skip(err)
		}
		plain := must(analyseBytes(t, data, 0))
		if got := plain.Document().Objects; got != want || plain.Warnings != nil {
			t.Errorf("%s has %d objects, want %d; %v", name, got, want, plain.Warnings)
		}
		if strings.Contains(name, "agent") && (len(plain.BySite) == 0 || plain.BySite[0].Location == "") {
			t.Errorf("%s has no sites", name)
		}
		if zipped := must(analyseBytes(t, gzipped(data), 0)); !bytes.Equal(must(json.Marshal(zipped.Document())), must(json.Marshal(plain.Document()))) {
			t.Errorf("%s reads differently when gzipped", name)
		}
		for _, whole := range [][]byte{data, gzipped(data)} {
			cut, err := analyseBytes(t, whole[:len(whole)-len(whole)/20], Last)
			if err != nil || cut.Snapshot.Cut != (len(cut.Warnings) == 1) || cut.Reachable.Objects == 0 {
				t.Errorf("%s, cut: %v", name, err)
			}
		}
	}
}

func TestARealDumpAgreesWithVisualVM(t *testing.T) {
	t.Parallel()
	path := jvm.Leaky(t, 1_000_000)
	r := must(analyseBytes(t, must(os.ReadFile(path)), 0))
	const want = 37_893_768
	if s := r.Suspects[0]; s.Holder != "static field Leaky.SESSIONS" || !strings.Contains(s.Path, "thread 'main'") || s.RetainedBytes < want*99/100 || s.RetainedBytes > want*101/100 {
		t.Errorf("got %#v", s)
	}
	if r.Layout != (hprof.Layout{Header: 12, Reference: 4, ArrayHeader: 16, Alignment: 8}) {
		t.Errorf("the layout is %+v", r.Layout)
	}
	counts := map[string]int64{}
	for _, row := range r.ByType {
		counts[row.Name] = row.Objects + row.UnreachableObjects
	}
	oracle := jvm.Oracle(t, path, "hist")
	if got := fmt.Sprint(r.Document().Objects); got != oracle["objects"][0][0] {
		t.Errorf("got %s objects, want %v", got, oracle["objects"])
	}
	for _, row := range oracle["class"] {
		if got := counts[row[0]]; strconv.FormatInt(got, 10) != row[1] && !strings.Contains(row[0], "+0x") {
			t.Errorf("got %d of %v", got, row)
		}
	}
}

func TestFilesOfOtherKindsAreRefusedByName(t *testing.T) {
	for data, want := range map[string]string{
		"": "file: the file is empty", "PK\x03\x04....": "a zip archive", "print(1)\x1b": `starts with "print(1)\x1b"`,
		string(gzipped([]byte("\x0a\x04"))): "a gzip file", "\x1f\x8b": "gzip header", "JAVA PROF": "cut short",
	} {
		if _, err := analyseBytes(t, []byte(data), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

type moment struct {
	reason trace.Reason
	live   stats.Bytes
}

// play gives sink a snapshot for each moment, in which a handle holds a chain of two objects.
func play(sink trace.Sink, moments []moment) {
	records := []trace.Record{&trace.Start{}, &trace.Type{ID: 1, Name: "blob"}}
	for _, m := range moments {
		records = append(records, &trace.Snapshot{Reason: m.reason}, &trace.Root{Object: 8, Holder: trace.RootHandle, Name: "h"},
			&trace.Object{ID: 16, Type: 1, Size: m.live - 8, Weight: m.live - 8},
			&trace.Object{ID: 8, Type: 1, Size: 8, Weight: 8, References: []trace.Reference{{To: 16, Kind: trace.RefField, Name: "data"}}},
			&trace.SnapshotEnd{Objects: 2, Bytes: m.live, UnreachableObjects: 5})
	}
	for _, r := range records {
		must(0, sink.Write(r))
	}
}

func traceOf(moments ...moment) []byte {
	var data bytes.Buffer
	w := trace.NewWriter(&data)
	play(w, moments)
	must(0, w.Close())
	return data.Bytes()
}

func TestTheSnapshotThatBestExplainsTheRunIsRead(t *testing.T) {
	const request, refusal, exit = trace.ReasonRequest, trace.ReasonRefusal, trace.ReasonExit
	for name, c := range map[string]struct {
		moments []moment
		want    int
	}{
		"no refusal":               {[]moment{{request, 9000}, {exit, 1000}}, 2},
		"the leak was dropped":     {[]moment{{refusal, 100}, {refusal, 8000}, {refusal, 200}, {exit, 100}}, 2},
		"the leak was kept":        {[]moment{{refusal, 8000}, {exit, 8100}}, 1},
		"the refusal was harmless": {[]moment{{refusal, 100}, {exit, 8000}}, 2},
	} {
		r := must(analyseBytes(t, traceOf(c.moments...), 0))
		var keeper Keeper
		play(&keeper, c.moments)
		kept := must(keeper.Analyse(t.Context(), Options{}))
		if want := c.moments[c.want-1].live; r.Snapshot.Number != c.want || r.Reachable.Bytes != want || kept.Reachable.Bytes != want {
			t.Errorf("%s: got %+v and %+v, want snapshot %d", name, r.Snapshot, kept.Snapshot, c.want)
		}
		if d := r.Document(); d.Objects != 7 || d.UnreachableObjects != 5 || d.Suspects[0].Path != "the host's handle 'h' > data" {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestACutTraceIsReadAsFarAsItGoes(t *testing.T) {
	data := traceOf(moment{trace.ReasonRequest, 1000}, moment{trace.ReasonExit, 2000})
	seen := map[stats.Bytes]bool{}
	for size := 1; size < len(data); size++ {
		r, err := analyseBytes(t, data[:size], 0)
		if errors.Is(err, ErrNoSnapshot) {
			continue
		} else if err != nil || len(r.Warnings) != 1 || r.Unreachable.Bytes != 0 {
			t.Fatalf("%d bytes: %+v, %v", size, r, err)
		}
		seen[r.Reachable.Bytes] = true
	}
	if !seen[992] || !seen[1000] || !seen[2000] || seen[1992] {
		t.Errorf("the cuts gave the sizes %v", seen)
	}
	data[len(data)/2] ^= 1
	if _, err := analyseBytes(t, data, 0); !errors.Is(err, trace.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestSizesThatCannotBeTrueAreRefused(t *testing.T) {
	if _, err := analyseBytes(t, traceOf(moment{trace.ReasonExit, 1 << 62}), 0); !errors.Is(err, graph.ErrTooLarge) && !errors.Is(err, trace.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
