package lua_test

import (
	"errors"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

var errTooEarly = errors.New("too early")

var converters = []lua.Converter{
	lua.NewConverter(func(t time.Time) (int64, error) { return t.Unix(), nil }, func(seconds int64) (time.Time, error) {
		if seconds < 0 {
			return time.Time{}, errTooEarly
		}
		return time.Unix(seconds, 0).UTC(), nil
	}),
	lua.NewConverter(func(n uint64) (int64, error) { return int64(n), nil }, func(n int64) (uint64, error) { return uint64(n), nil }),
	lua.NewConverter(func(n *big.Int) (string, error) { return n.String(), nil }, func(text string) (*big.Int, error) {
		n := new(big.Int)
		return n, n.UnmarshalText([]byte(text))
	}),
	lua.NewConverter(func(l level) (bool, error) { return l > 0, nil }, func(bool) (level, error) { panic("oops") }),
}

func TestConvertersApplyEverywhereAndInClones(t *testing.T) {
	options := stressed
	options.Converters = converters
	clone := must(must(newState(t, options).Template()).New(lua.CloneOptions{}))
	defer func() { check(clone.Close(background)) }()

	type record struct {
		At, Unset *time.Time
		Seen      map[time.Time][]time.Time
		Hash      uint64 `json:",string"`
		Sum, None *big.Int
	}
	at := time.Unix(100, 0).UTC()
	r := record{At: &at, Seen: map[time.Time][]time.Time{at: {at}}, Hash: math.MaxUint64, Sum: new(big.Int).Lsh(big.NewInt(1), 70)}
	expectRoundTrip(t, clone, at)
	expectRoundTrip(t, clone, r)
	expectRoundTrip(t, clone, reads[record]{V: r})
	expectRoundTrip(t, clone, writes[[]time.Time]{V: []time.Time{at}})
	check(clone.SetGlobal("v", map[string]any{"r": r, "at": at}))
	check(clone.SetGlobal("later", func(t time.Time, n uint64) (time.Time, uint64) { return t.Add(time.Minute), n }))
	expect(t, clone, "return v.r.At, v.r.Seen[100][1], v.r.Hash, v.r.Sum, later(v.at, -1)", "100 100 -1 1180591620717411303424 160 -1")

	err := eval(clone, "{At = -1}").Decode(&r)
	expectError(t, err, errTooEarly)
	expectMessage(t, err, `at ["At"]`)
	expectMessage(t, eval(clone, "true").Decode(new(level)), "panic: oops")
}

func TestAStandInIsNotConvertedAgain(t *testing.T) {
	double := func(n int) (int, error) { return 2 * n, nil }
	endless := func(b bool) (any, error) { return b, nil }
	s := newState(t, lua.Options{Converters: []lua.Converter{lua.NewConverter(double, double), lua.NewConverter(endless, nil)}})
	if got := must(roundTrip(s, 1)); got != 4 {
		t.Errorf("got %d", got)
	}
	expectError(t, second(s.ValueOf(true)), lua.ErrTooLarge)
}

func TestBadConvertersAreRefused(t *testing.T) {
	expectMessage(t, second(lua.New(lua.Options{Converters: []lua.Converter{converters[0], converters[0]}})), "two for time.Time")
	expectError(t, second(lua.New(lua.Options{Converters: []lua.Converter{{}}})), lua.ErrWrongType)
}
