package hprof

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tenure/tenure/internal/graph"
)

func load(ctx context.Context, data []byte, dump int) (*graph.Analysis, Info, error) {
	var info Info
	g, err := graph.Build(ctx, graph.Options{}, func(b *graph.Builder) (err error) {
		info, err = Load(b, func(string) (io.Reader, error) { return iotest.HalfReader(bytes.NewReader(data)), nil }, dump, Layout{})
		return err
	})
	if err != nil {
		return nil, info, err
	}
	a, err := graph.Analyse(g)
	return a, info, err
}

func header(version string) body { return body(Magic + version + "\x00").u32(8).u64(0) }

func (b body) record(tag recordTag, contents ...body) body {
	all := slices.Concat(contents...)
	return append(b.u8(uint8(tag)).u32(0).u32(uint32(len(all))), all...)
}

func newItem(tag itemTag, id graph.ID) body { return body{}.u8(uint8(tag)).ids(id) }

// The sample's ids. A text's is its position in sampleTexts, from 1.
const (
	idApp, idReference, idWeak, idObjects, idThread, idString graph.ID = 0x100, 0x108, 0x110, 0x118, 0x120, 0x128

	idCache, idWeakRef, idGarbage, idLocal, idMain, idName, idChars graph.ID = 0x1000, 0x2000, 0x3000, 0x4000, 0x5000, 0x6000, 0x7000
	idBlob, idAbsent                                                graph.ID = 0x10000, 0xdead0
)

var sampleTexts = []string{
	"app/App", "java/lang/ref/Reference", "java/lang/ref/WeakReference", "[Ljava/lang/Object;", "java/lang/Thread", "java/lang/String",
	"CACHE", "referent", "name", "value", "coder", "fill", "App.java",
}

func text(s string) graph.ID { return graph.ID(slices.Index(sampleTexts, s) + 1) }

func samplePreamble(version string) body {
	b := header(version)
	for _, s := range sampleTexts {
		b = b.record(tagText, body{}.ids(text(s)), body(s))
	}
	for i := range graph.ID(6) {
		loadClass := body{}.serial(serial(i + 1)).ids(idApp + 8*i).u32(0).ids(i + 1)
		b = b.record(tagLoadClass, loadClass).record(tagLoadClass, loadClass)
	}
	b = b.record(tagFrame, body{}.ids(1, text("fill"), 0, text("App.java")).serial(1).u32(17))
	return b.record(tagTrace, body{}.serial(9).serial(1).u32(1).ids(1))
}

func classItem(id, super graph.ID, statics int) body {
	return newItem(itemClass, id).u32(0).ids(super, 0, 0, 0, 0, 0).u32(0).u16(0).u16(statics)
}

// sampleItems has its classes after their instances, and references and a root to an absent object.
func sampleItems() []body {
	bytesOf := func(id graph.ID, trace serial, data string) body {
		return append(newItem(itemPrimitiveArray, id).serial(trace).u32(uint32(len(data))).u8(uint8(typeByte)), data...)
	}
	const object = uint8(typeObject)
	return []body{
		newItem(itemObjectArray, idCache).u32(0).u32(5).ids(idObjects, idBlob, 0, idBlob+0x1000, idWeakRef, idAbsent),
		bytesOf(idBlob, 9, strings.Repeat("x", 1000)), bytesOf(idBlob+0x1000, 9, strings.Repeat("x", 1000)),
		newItem(itemInstance, idWeakRef).u32(0).ids(idWeak).u32(8).ids(idGarbage), bytesOf(idGarbage, 0, "garbage!"),
		bytesOf(idLocal, 0, strings.Repeat("l", 400)),
		bytesOf(idChars, 0, "\x3b\x04\x38\x04"),
		newItem(itemInstance, idName).u32(0).ids(idString).u32(9).ids(idChars).u8(1),
		newItem(itemInstance, idMain).u32(0).ids(idThread).u32(8).ids(idName),
		classItem(idApp, 0, 1).ids(text("CACHE")).u8(object).ids(idCache).u16(0),
		classItem(idWeak, idReference, 0).u16(0),
		classItem(idReference, 0, 0).u16(1).ids(text("referent")).u8(object),
		classItem(idObjects, 0, 0).u16(0),
		classItem(idThread, 0, 0).u16(1).ids(text("name")).u8(object),
		classItem(idString, 0, 0).u16(2).ids(text("value")).u8(object).ids(text("coder")).u8(uint8(typeByte)),
		newItem(rootJavaFrame, idLocal).serial(1).u32(0), newItem(rootThread, idMain).serial(1).serial(9),
		newItem(rootStickyClass, idApp), newItem(rootUnknown, idAbsent),
	}
}

func sample() body {
	return samplePreamble("1.0.2").record(tagSegment, sampleItems()...).record(tagDumpEnd)
}

func TestEveryWayToWriteADumpReadsTheSame(t *testing.T) {
	all := slices.Concat(sampleItems()...)
	forms := map[string]body{
		"one segment":    sample(),
		"unsegmented":    samplePreamble("1.0.1").record(tagDump, all),
		"empty segments": samplePreamble("1.0.2").record(tagSegment).record(tagSegment, all).record(tagSegment).record(tagDumpEnd),
		"a short length": append(samplePreamble("1.0.2").record(tagSegment, all[:len(all)-3]), all[len(all)-3:]...).record(tagDumpEnd),
		"other records":  samplePreamble("1.0.2").record(0x77, all).record(tagSegment, all).record(tagDumpEnd).record(tagSites, all),
	}
	items := sampleItems()
	for at := range items {
		first, rest := slices.Concat(items[:at]...), slices.Concat(items[at:]...)
		forms[fmt.Sprint("no length from ", at)] = append(samplePreamble("1.0.2").record(tagSegment, first).record(tagSegment), rest...).record(tagDumpEnd)
		forms[fmt.Sprint("no length up to ", at)] = append(samplePreamble("1.0.2").record(tagSegment), first...).record(tagSegment, rest).record(tagDumpEnd)
	}
	trace := body{}.serial(10).serial(1).u32(1).ids(1)
	forms["a length of all ones"] = append(samplePreamble("1.0.2").u8(uint8(tagSegment)).u32(0).u32(1<<32-1), all...).record(tagDumpEnd)
	forms["a length that wrapped"] = append(samplePreamble("1.0.1").record(tagDump, items[0]), all[len(items[0]):]...).record(tagTrace, trace)
	forms["unsegmented, with no length"] = append(samplePreamble("1.0.1").record(tagDump), all...).record(tagTrace, trace)
	forms["a trace after an empty segment"] = samplePreamble("1.0.2").record(tagSegment).record(tagTrace, trace).record(tagSegment, all).record(tagDumpEnd)
	for at := 1; at < len(all); at += 1 + at/30 {
		forms[fmt.Sprint("split at ", at)] = samplePreamble("1.0.2").record(tagSegment, all[:at]).record(tagSegment, all[at:]).record(tagDumpEnd)
	}
	const want = "{8 2648} {1 32} [2.1 KiB (81%) is held by static field app.App.CACHE: 2 × byte[], allocated at App.java:17 " +
		"424 B (16%) is held by unnamed local of app.App.fill (App.java:17) in thread 'ли': 1 byte[]]"
	for name, data := range forms {
		a, info, err := load(t.Context(), data, 1)
		if err != nil || info.CutAt != 0 {
			t.Fatalf("%s: %v, cut at %d", name, err, info.CutAt)
		}
		if got := fmt.Sprintf("%d %d %v", a.Reachable, a.Unreachable, a.Suspects); got != want {
			t.Fatalf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestACutDumpIsReadAsFarAsItGoes(t *testing.T) { expectEveryCutRead(t, sample()) }

func TestADumpWhoseWriterWasKilledIsReadAsFarAsItGoes(t *testing.T) {
	for _, tag := range []recordTag{tagSegment, tagDump} {
		expectEveryCutRead(t, append(samplePreamble("1.0.2").record(tag), slices.Concat(sampleItems()...)...).u8(0))
	}
}

func expectEveryCutRead(t *testing.T, data body) {
	start := len(samplePreamble("1.0.2")) + recordHeaderSize
	var objects int64
	for size := 0; size < len(data); size += 1 + (len(data)-size)/100 {
		a, info, err := load(t.Context(), data[:size], 1)
		if size < start {
			if err == nil {
				t.Fatalf("%d bytes: no error", size)
			}
			continue
		}
		if err != nil || info.CutAt != int64(size) {
			t.Fatalf("%d bytes: %v, cut at %d", size, err, info.CutAt)
		}
		if now := a.Reachable.Objects + a.Unreachable.Objects; now < objects || a.Unreachable.Objects > 1 {
			t.Fatalf("%d bytes: %v and %v, after %d objects", size, a.Reachable, a.Unreachable, objects)
		} else {
			objects = now
		}
	}
	if objects != 9 {
		t.Errorf("the longest cut has %d objects", objects)
	}
}

func TestAFileCanHoldSeveralDumps(t *testing.T) {
	data := append(sample().record(tagSegment), slices.Concat(sampleItems()[1:3]...)...).record(tagDumpEnd)
	data = data.record(tagSegment, sampleItems()[1]).record(tagDumpEnd)
	for dump, want := range map[int]int64{1: 9, 2: 2, 3: 1, Last: 1} {
		a, info, err := load(t.Context(), data, dump)
		if err != nil || info.Dumps != 3 || a.Reachable.Objects+a.Unreachable.Objects != want {
			t.Errorf("dump %d: %+v, %v", dump, info, err)
		}
	}
}

// liars claim the greatest length that each count in the format can hold.
func liars() map[string]body {
	const most = 1<<32 - 1
	long := func(tag recordTag) body { return header("1.0.2").u8(uint8(tag)).u32(0).u32(most) }
	segment := func(item body) body { return append(long(tagSegment), item...) }
	return map[string]body{
		"text":       long(tagText).ids(1),
		"trace":      long(tagTrace).u32(1).u32(1).u32(most),
		"instance":   segment(newItem(itemInstance, 8).u32(0).ids(1).u32(most)),
		"objects":    segment(newItem(itemObjectArray, 8).u32(0).u32(most).ids(1)),
		"primitives": segment(newItem(itemPrimitiveArray, 8).u32(0).u32(most).u8(uint8(typeLong))),
		"statics":    segment(classItem(8, 0, 1<<16-1)),
		"fields":     segment(classItem(8, 0, 0).u16(1<<16 - 1)),
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestNoLengthIsTakenOnTrust(t *testing.T) {
	for name, data := range liars() {
		var info Info
		var err error
		if n := allocatedBy(func() { _, info, err = load(t.Context(), data, 1) }); n > 1<<20 || info.CutAt == 0 && !errors.Is(err, errCut) {
			t.Errorf("%s: allocated %d bytes, and got %+v, %v", name, n, info, err)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	dump := func(items ...body) body { return header("1.0.1").record(tagDump, items...) }
	for want, data := range map[string]body{
		"Android":                      header("1.0.3"),
		`version "9.9.9"`:              header("9.9.9"),
		"not a JVM heap dump":          body(strings.Repeat("text ", 10)),
		"ids have 5 bytes":             body(Magic + "1.0.2\x00").u32(5).u64(0),
		"without a heap dump":          samplePreamble("1.0.1"),
		"0x42 is no kind of sub":       dump(newItem(0x42, 8)),
		"3 is no type":                 dump(newItem(itemPrimitiveArray, 8).u32(0).u32(0).u8(3)),
		"inherits from itself":         dump(classItem(8, 16, 0).u16(0), classItem(16, 8, 0).u16(0)),
		"shorter than its contents":    header("1.0.2").record(tagLoadClass, body{1}).record(tagDumpEnd),
		"cut short at byte 12, before": header("1.0.2")[:12],
	} {
		if _, _, err := load(t.Context(), data, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnExportKeepsReachabilityAndSites(t *testing.T) {
	before, _, err := load(t.Context(), sample(), 1)
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	if err := Export(&data, before, time.Time{}, []Site{{Type: "gone", Stack: []graph.Frame{{Function: "f"}}}}); err != nil {
		t.Fatal(err)
	}
	after, info, err := load(t.Context(), data.Bytes(), 1)
	if err != nil || info.Layout != usualLayout(16, 8) || info.CutAt != 0 {
		t.Fatalf("%+v, %v", info, err)
	}
	if s := after.BySite; s[0].Location != "App.java:17" || s[0].Bytes+s[1].Bytes != 2048 || after.Unreachable.Objects != 1 {
		t.Errorf("got %+v, and %v unreachable", s, after.Unreachable)
	}
	if s := after.Suspects[0]; !strings.Contains(s.Path, "CACHE") {
		t.Errorf("got %v", s)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(sample()))
	for _, data := range liars() {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var a *graph.Analysis
		if n := allocatedBy(func() { a, _, _ = load(t.Context(), data, Last) }); n > 2<<20+1000*uint64(len(data)) {
			t.Fatalf("%d bytes of input took %d", len(data), n)
		}
		if a == nil {
			return
		}
		if tree := a.Tree(20); tree.Retained != a.Reachable.Bytes {
			t.Fatalf("the roots retain %d of %d bytes", tree.Retained, a.Reachable.Bytes)
		}
		for _, s := range a.Suspects {
			if text := s.String() + s.Path; len(s.Path) >= 300 || graph.Printable(text) != text {
				t.Fatalf("%q", text)
			}
		}
	})
}

func TestACutAfterADumpIsReportedAndChangesNoFigure(t *testing.T) {
	whole, _, err := load(t.Context(), sample(), 1)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]body{
		"zeroes":        append(sample(), make([]byte, 64)...),
		"another kind":  sample().u8(uint8(tagTrace)).u32(0).u32(100),
		"a second dump": sample().record(tagSegment, sampleItems()[1]),
	} {
		a, info, err := load(t.Context(), data, 1)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if info.CutAt == 0 || a.Reachable != whole.Reachable || a.Unreachable != whole.Unreachable {
			t.Errorf("%s: cut at %d, with %v and %v", name, info.CutAt, a.Reachable, a.Unreachable)
		}
	}
}
