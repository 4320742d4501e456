package pack

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func packAll(format []byte, n int64, text []byte) (out []byte, err error) {
	for r := (Reader{}); r.More(format) && err == nil; {
		var item Item
		if item, err = r.Next(format, len(out)); err != nil {
			break
		}
		out = append(out, make([]byte, item.Padding)...)
		switch item.Kind {
		case Blank:
		case Signed, Unsigned:
			out, err = item.AppendInteger(out, n)
		case Float:
			out = item.AppendFloat(out, float64(n))
		default:
			var zeros int
			out, zeros, err = item.AppendStringPrefix(out, text)
			out = append(append(out, text...), make([]byte, zeros)...)
		}
	}
	return out, err
}

func unpackAll(format, data []byte) (shown string, at int, err error) {
	var values []string
	for r := (Reader{}); r.More(format) && err == nil; {
		var item Item
		if item, err = r.Next(format, at); err != nil {
			break
		}
		if err = item.CheckRoom(len(data) - at); err != nil {
			break
		}
		at += item.Padding
		size := item.Size
		switch item.Kind {
		case Blank:
		case Signed, Unsigned:
			var n int64
			n, err = item.Integer(data[at:])
			values = append(values, fmt.Sprint(n))
		case Float:
			values = append(values, fmt.Sprint(item.Float(data[at:])))
		default:
			var start, end int
			start, end, size, err = item.String(data[at:])
			values = append(values, string(data[at+start:at+end]))
		}
		at += size
	}
	return strings.Join(append(values, fmt.Sprint(at+1)), ","), at, err
}

func TestFormatsMatchReference(t *testing.T) {
	recorded.Check(t, "pack", func(c recorded.Case) (string, error) {
		out, err := packAll([]byte(c[0]), c.Int(1), []byte(c[2]))
		return string(out), err
	})
	recorded.Check(t, "unpack", func(c recorded.Case) (string, error) {
		shown, _, err := unpackAll([]byte(c[0]), []byte(c[1]))
		return shown, err
	})
	recorded.Check(t, "size", func(c recorded.Case) (_ string, err error) {
		total := 0
		for r, format := (Reader{}), []byte(c[0]); r.More(format) && err == nil; {
			var item Item
			if item, err = r.Next(format, total); err == nil {
				total, err = item.AddSize(total)
			}
		}
		return fmt.Sprint(total), err
	})
}

func TestFloatsDecodeWithoutNaNPayloads(t *testing.T) {
	if got, _, _ := unpackAll([]byte(">f<d"), []byte("\x3f\xc0\x00\x00\x00\x00\x00\x00\x00\x00\x04\xc0")); got != "1.5,-2.5,13" {
		t.Error(got)
	}
	if f := (Item{Kind: Float, Size: 8}).Float([]byte("abcdef\xff\x7f")); math.Float64bits(f) != math.Float64bits(math.NaN()) {
		t.Errorf("%x", math.Float64bits(f))
	}
}

func FuzzUnpackStaysInItsData(f *testing.F) {
	recorded.Each("unpack", func(c recorded.Case, _ string) { f.Add([]byte(c[0]), []byte(c[1])) })
	f.Fuzz(func(t *testing.T, format, data []byte) {
		if _, at, _ := unpackAll(format, data[:len(data):len(data)]); at > len(data) {
			t.Errorf("read %d of %d bytes", at, len(data))
		}
	})
}
