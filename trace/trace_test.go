package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/stats"
)

// fill gives each field of a value a number of its own.
func fill(v reflect.Value, next *int64) {
	*next++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1_700_000_000, *next).UTC()))
	case v.Type() == reflect.TypeFor[ObjectID]():
		v.SetUint(uint64(*next%7+1) << (*next % 30) * objectUnit)
	case v.Type() == reflect.TypeFor[FunctionID](), v.Type() == reflect.TypeFor[TypeID](), v.Type() == reflect.TypeFor[StackID]():
		v.SetUint(1)
	case v.Kind() == reflect.Uint8:
		v.SetUint(uint64(*next%3 + 1))
	case v.CanInt():
		v.SetInt(*next * 37)
	case v.CanUint():
		v.SetUint(uint64(*next))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("text ", *next%5, "\x00"))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Tag.Get("json") != "-" { // a refusal's Where is for errors, and a trace has the stack instead
				fill(v.Field(i), next)
			}
		}
	default:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 3, 3))
		}
		for i := range v.Len() {
			fill(v.Index(i), next)
		}
	}
}

// everyKind gives a record of each kind, with no field left zero.
func everyKind() (all []Record) {
	var next int64
	for _, r := range newRecords() {
		if r != nil && r.Kind() != kindEnd {
			fill(reflect.ValueOf(r).Elem(), &next)
			all = append(all, r)
		}
	}
	return all
}

// encoded ends a block after each few records.
func encoded(t testing.TB, records []Record) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file)
	for i, r := range records {
		if err := w.Write(r); err != nil {
			t.Fatal(err)
		}
		if i%8 == 7 {
			_ = w.Flush() // Close reports it
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func show(r Record) string { return fmt.Sprintf("%v %+v", r.Kind(), reflect.ValueOf(r).Elem()) }

func showAll(records []Record) (lines []string) {
	for _, r := range records {
		lines = append(lines, show(r))
	}
	return lines
}

func decoded(file []byte) (lines []string, err error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	var tally Tally
	err = r.Copy(SinkFunc(func(record Record) error {
		lines = append(lines, show(record))
		return tally.Write(record)
	}))
	tally.Sites()
	return lines, err
}

func TestEveryFieldOfEveryKindComesBack(t *testing.T) {
	records := everyKind()
	want := showAll(records)
	got, err := decoded(encoded(t, records))
	if err != nil || !slices.Equal(got, want) || len(got) != len(Kinds()) {
		t.Fatalf("%v:\n%s\nwant:\n%s", err, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	// Formatting rounds sizes and times.
	r, _ := NewReader(bytes.NewReader(encoded(t, records)))
	for _, written := range records {
		if read, _ := r.Next(); !reflect.DeepEqual(read, written) {
			t.Errorf("read %#v, want %#v", read, written)
		}
	}
	if _, err := r.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestFrequentRecordsEncodeAsAnyOther(t *testing.T) {
	d := &Definitions{Stacks: []Stack{{ID: 1}, {ID: 2, Size: 32}}, Types: []Type{{ID: 1}}}
	quick, plain := codec{definitions: d}, codec{definitions: d}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	id := func() ObjectID { return ObjectID(random.Uint64() >> random.IntN(64) &^ 7) }
	arena := func() stats.Space { return stats.Space(random.IntN(3)) }
	for range 5000 {
		size := stats.Bytes(32 + 8*random.IntN(2)*random.IntN(1000))
		object := &Object{ID: id(), Type: 1, Size: size, Weight: size, Arena: arena()}
		for range random.IntN(3) * random.IntN(20) {
			object.References = append(object.References, Reference{
				To: [...]ObjectID{object.ID, id()}[random.IntN(2)], Kind: ReferenceKind(random.IntN(2) * 8), Weak: random.IntN(9) == 0,
				Name: [...]string{"", "", "a\x00", fmt.Sprint(size)}[random.IntN(4)], Index: random.Int64N(3) - 1,
			})
		}
		for _, r := range []Record{
			object,
			&Allocation{id(), StackID(1 + random.IntN(2)), random.IntN(3), arena(), size, size + stats.Bytes(random.IntN(2)), random.IntN(4) == 0},
			&Move{id(), id(), arena(), arena()},
		} {
			if quick.tryEncode(r) {
				taken++
			} else {
				_ = quick.encode(r)
			}
			_ = plain.encode(r)
		}
	}
	if !bytes.Equal(quick.data, plain.data) || taken < 6000 {
		t.Fatalf("the two differ, or the quick one took only %d records", taken)
	}
}

func TestCutAnywhereGivesTheRecordsBeforeIt(t *testing.T) {
	records := everyKind()
	file, want, most := encoded(t, records), showAll(records), 0
	for n := 1; n < len(file); n++ {
		got, err := decoded(file[:n])
		if !errors.Is(err, ErrCut) || len(got) < most || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("cut at %d: %d records after %d, and %v", n, len(got), most, err)
		}
		most = len(got)
	}
	if most != len(want) {
		t.Errorf("a cut in the end record left %d of %d records", most, len(want))
	}
}

func TestAnyFlippedBitIsNamed(t *testing.T) {
	file := encoded(t, everyKind())
	for i := range 8 * len(file) {
		file[i/8] ^= 1 << (i % 8)
		want := ErrDamaged
		if i/8 < len(Magic) {
			want = ErrNotTrace
		}
		if _, err := decoded(file); !errors.Is(err, want) {
			t.Fatalf("bit %d: %v, want %v", i, err, want)
		}
		file[i/8] ^= 1 << (i % 8)
	}
}

// fileOf makes a file with good checksums around any bytes.
func fileOf(blocks ...[]byte) []byte {
	file := fileHeader(Version)
	for i, records := range blocks {
		block := append(make([]byte, blockHeaderSize), records...)
		sealBlock(block, uint32(i))
		file = append(file, block...)
	}
	return file
}

func rawRecord(kind Kind, fields ...uint64) []byte {
	var body []byte
	for _, field := range fields {
		body = binary.AppendUvarint(body, field)
	}
	return append([]byte{byte(kind), byte(len(body))}, body...)
}

func TestBadFilesAreNamed(t *testing.T) {
	whole := fileOf(rawRecord(kindEnd))
	two := fileOf(rawRecord(KindInterval, 1), rawRecord(kindEnd))
	for name, c := range map[string]struct {
		file []byte
		want error
		says string
	}{
		"empty":           {nil, ErrNotTrace, "empty"},
		"a script":        {[]byte("print('hi')\n"), ErrNotTrace, "print"},
		"a JVM dump":      {[]byte("JAVA PROFILE 1.0.2\x00"), ErrNotTrace, "JVM"},
		"newer":           {fileHeader(Version + 1), ErrVersion, "format 2"},
		"two traces":      {slices.Concat(whole, whole), ErrDamaged, "follows the end"},
		"a missing block": {slices.Delete(two, fileHeaderSize, fileHeaderSize+blockHeaderSize+3), ErrDamaged, "block 0"},
		"a huge enum":     {fileOf(rawRecord(KindDeleteArena, 256)), ErrDamaged, "range"},
		"a huge kind":     {fileOf(rawRecord(KindType, 1), rawRecord(KindSnapshot), rawRecord(KindObject, 0, 1, 8, 0, 1, 257<<refKindShift)), ErrDamaged, "range"},
		"a trimmed text":  {fileOf(rawRecord(KindCounter, 2, 'a')), ErrDamaged, "text"},
		"no such stack":   {fileOf(rawRecord(KindAllocation, 2, 7)), ErrDamaged, "stack 7"},
		"an id too soon":  {fileOf(rawRecord(KindType, 1<<31)), ErrDamaged, "1 is due"},
		"a huge list":     {fileOf(rawRecord(KindStack, 1, 1, 0, 1<<40)), ErrDamaged, "list"},
		"a huge text":     {fileOf(rawRecord(KindCounter, 1<<40)), ErrDamaged, "text"},
		"a huge number":   {fileOf(rawRecord(KindInterval, 1<<63)), ErrDamaged, "range"},
		"a stray root":    {fileOf(rawRecord(KindRoot)), ErrDamaged, "out of place"},
	} {
		if _, err := decoded(c.file); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAdditionsOfLaterVersionsAreSkipped(t *testing.T) {
	got, err := decoded(fileOf(slices.Concat(rawRecord(99, 1, 2, 3), rawRecord(KindInterval, 5, 6, 7), rawRecord(KindDeleteArena, 9), rawRecord(kindEnd))))
	if want := []string{"interval {Elapsed:5ns}", "delete-arena {Arena:unknown(9)}"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestWriterRefusesWhatNoReaderWouldTake(t *testing.T) {
	for _, r := range []Record{&Allocation{Stack: 1, Thread: 1}, &Free{Object: 3}, &Function{ID: 2}, &References{make([]Reference, MaxList+1)}} {
		w := NewWriter(io.Discard)
		if w.Write(r) == nil || w.Close() == nil {
			t.Errorf("it took %s", show(r))
		}
	}
}

func TestRingKeepsDefinitionsAndTheLatestEvents(t *testing.T) {
	ring := NewRing(MinRing)
	write := func(records ...Record) {
		for _, r := range records {
			if err := ring.Write(r); err != nil {
				t.Fatal(err)
			}
		}
	}
	var (
		sum, dropped, kept, last int64
		definitions              Definitions
	)
	sink := SinkFunc(func(r Record) error {
		switch r := r.(type) {
		case *Interval:
			sum += int64(r.Elapsed)
		case *Dropped:
			dropped += r.Events
		case *Allocation:
			kept, last = kept+1, int64(r.Object/8)
		}
		return definitions.Write(r)
	})
	write(&Start{}, &Type{ID: 1, Name: "t"})
	for round, n := range []int64{10_000, 5, 10_000} {
		stack := StackID(round + 1)
		write(&Stack{ID: stack, Type: 1})
		for i := range n {
			write(&Interval{3}, &Allocation{Object: ObjectID(8 * i), Stack: stack, Thread: 1, Size: 16, Weight: 16})
		}
		if ring.held+len(ring.codec.data) > int(MinRing) {
			t.Errorf("it holds %d bytes", ring.held+len(ring.codec.data))
		}
		sum, dropped, kept = 0, 0, 0
		lost, err := ring.Drain(sink)
		if err != nil || lost != (n > 5) || sum != 3*n || last != n-1 || (2*n-dropped+1)/2 != kept || kept < min(n, 300) {
			t.Errorf("round %d: %v; dropped %d, kept %d up to %d, in %d ns", round, err, dropped, kept, last, sum)
		}
	}
}

func FuzzReader(f *testing.F) {
	file := encoded(f, everyKind())
	f.Add(file)
	c := codec{definitions: &Definitions{}}
	for _, r := range everyKind() {
		_ = c.encode(r)
	}
	f.Add(c.data)
	f.Fuzz(func(t *testing.T, data []byte) {
		// As records within a good block, the data gets past the checksums.
		for _, file := range [][]byte{data, fileOf(data)} {
			lines, err := decoded(file)
			named := errors.Is(err, ErrCut) || errors.Is(err, ErrDamaged) || errors.Is(err, ErrNotTrace) || errors.Is(err, ErrVersion)
			if err != nil && !named || len(lines) > len(file)/2 {
				t.Errorf("%d records from %d bytes, and %v", len(lines), len(file), err)
			}
		}
	})
}
