package compiler

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

var errSpent = errors.New("spent")

// meter counts, and refuses past any limit that is not 0.
type meter struct{ bytes, steps, maxBytes, maxSteps int }

func spend(total *int, amount, limit int) error {
	if *total += amount; limit != 0 && *total > limit {
		return errSpent
	}
	return nil
}

func (m *meter) Charge(bytes int) error { return spend(&m.bytes, bytes, m.maxBytes) }
func (m *meter) Burn(steps int) error   { return spend(&m.steps, steps, m.maxSteps) }

// numbered repeats a piece of source, with each "#" replaced by the number of the turn.
func numbered(piece string, count int) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
	}
	return out.String()
}

func dataTable(rows int) string {
	return "return {\n" + numbered(`{id = #, name = "item #", price = #.5, tags = {"a", "b"}},`+"\n", rows) + "}"
}

func longSources(n int) map[string]string {
	return map[string]string{
		"data":      dataTable(n),
		"numbers":   "return {" + numbered("10#, ", n) + "}",
		"sum":       "return a" + numbered(" + #", n),
		"equality":  "return a" + numbered(" == b", n),
		"logic":     "return a" + numbered(" and b or c#", n),
		"suffixes":  "a" + numbered(".b[#]:c()()", n),
		"elseif":    "if a then " + numbered("elseif a == # then f() ", n) + "end",
		"gotos":     numbered("goto l# ", n) + numbered("::l#:: f() ", n),
		"labels":    numbered("::l#:: ", n),
		"breaks":    "while a do " + numbered("if b then break end ", n) + "end",
		"functions": "local t = {} " + numbered("function t.f#(a) local b = a return t, b end ", n),
		"escapes":   "return '" + numbered(`\n#`, n) + "'",
	}
}

func TestLongSourcesNeedNoDeepStackAndAreCharged(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	for name, text := range longSources(20000) {
		var m meter
		var before, after runtime.MemStats
		source := []byte(text)
		runtime.ReadMemStats(&before)
		_, err := Compile(source, "=test", &m)
		runtime.ReadMemStats(&after)
		allocated := int(after.TotalAlloc - before.TotalAlloc)
		t.Logf("%s: %.1f bytes charged and %.1f allocated for each of %d", name,
			float64(m.bytes)/float64(len(source)), float64(allocated)/float64(len(source)), len(source))
		if err != nil || allocated > m.bytes {
			t.Errorf("%s: allocated %d bytes, charged %d: %v", name, allocated, m.bytes, err)
		}
		if name == "data" && m.bytes > 15*len(source) {
			t.Errorf("charged %d bytes for %d of data", m.bytes, len(source))
		}
		compile(t, text)
	}
}

func TestMeterStopsTheWorkAnywhere(t *testing.T) {
	source := []byte(dataTable(200))
	var whole meter
	if _, err := Compile(source, "=test", &whole); err != nil {
		t.Fatal(err)
	}
	for part := 1; part < 40; part++ {
		for _, m := range []meter{{maxBytes: whole.bytes * part / 40}, {maxSteps: whole.steps * part / 40}} {
			if chunk, err := Compile(source, "=test", &m); chunk != nil || !errors.Is(err, errSpent) {
				t.Fatalf("%+v: got %v", m, err)
			}
		}
	}
}

func TestUsesAsManyRegistersAsCLua(t *testing.T) {
	compile(t, "f("+numbered("a, ", 252)+"a)")
	compile(t, "return "+numbered("a, ", 253)+"a")
	compile(t, "local a"+numbered(", a#", 199)+" return {"+numbered("#, ", 200)+"}")
	record := "{" + numbered("k# = 1, ", 30) + "last = "
	compile(t, "goto on ::on:: return "+strings.Repeat(record, 5)+"f("+numbered("#, ", 200)+"1)"+strings.Repeat("}", 5))
	compile(t, "f(function() end) "+numbered("f(#) ", 2000)+"return "+strings.Repeat(record, 5)+"f("+numbered("#, ", 200)+"1)"+strings.Repeat("}", 5))
	compile(t, "return "+strings.Repeat(record, 100)+"1"+strings.Repeat("}", 100))

	for source, want := range map[string]string{
		"\nf(" + numbered("a, ", 300) + "a)":   "test:2: function or expression needs too many registers near ','",
		"return " + numbered("1, ", 254) + "1": "test:1: function or expression needs too many registers near <eof>",
	} {
		if _, err := Compile([]byte(source), "=test", nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for name, text := range longSources(30000) {
		b.Run(name, func(b *testing.B) {
			source := []byte(text)
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				if _, err := Compile(source, "=test", nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
