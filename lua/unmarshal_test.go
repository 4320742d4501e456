package lua_test

import (
	"encoding/json"
	"math/big"
	"testing"

	"github.com/tenure/tenure/lua"
)

func TestUnmarshalJSONTakesWhatAScriptMakes(t *testing.T) {
	s := newState(t, stressed)
	expectDecoded(t, s, "{v = {Raw = 'AAAA\\255', Named = {}, ByKey = {'a', 'b'}}, count = '7'}",
		reads[blobs]{V: blobs{Raw: []byte("AAAA\xff"), Named: []blob{}, ByKey: map[uint16][]byte{1: {'a'}, 2: {'b'}}}, Count: 7})
	expectDecoded(t, s, "{v = {4 / 2, 2 ^ 60}}", reads[[]int64]{V: []int64{2, 1 << 60}})
	expectDecoded(t, s, "{v = 4 / 2}", both[uint8]{V: 2})
	expectDecoded(t, s, "4 / 2", big.NewInt(2))
	expectDecoded(t, s, "{v = {4 / 2}}", reads[json.RawMessage]{V: json.RawMessage("[2.0]")})
}

type renamed struct {
	Name   string `lua:"title" json:"name"`
	Secret string `lua:"-" json:"secret"`
	Large  int    `lua:"large" json:"large,string"`
	Small  *int   `lua:"small,string" json:"small"`
	Local  string `lua:"own,omitempty" json:"-"`
}

func TestLuaTagsHoldWithinUnmarshalJSON(t *testing.T) {
	s := newState(t, stressed)
	expectRoundTrip(t, s, reads[renamed]{V: renamed{Name: "a", Large: 1, Small: new(2)}})
	expectDecoded(t, s, "{v = {secret = 'made up'}}", reads[renamed]{})
	expectMessage(t, second(roundTrip(s, reads[renamed]{V: renamed{Local: "a"}})), `JSON leaves this field out, at ["v"]["own"]`)
	expectRoundTrip(t, s, writes[renamed]{V: renamed{Name: "a", Large: 1, Small: new(2)}})
	expectDecoded(t, s, "{v = {title = 'a', secret = 'made up'}}", writes[renamed]{V: renamed{Name: "a"}})
}

func TestAValueIsNotLostInUnmarshalJSON(t *testing.T) {
	expectMessage(t, eval(newState(t, small), "{v = {a = 1}}").Decode(new(reads[lua.Value])), `cannot pass through UnmarshalJSON, at ["v"]`)
}

func TestUnmarshalersRunAsInEncodingJSON(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("null", lua.Null()))
	check(s.SetGlobal("wasNull", func(o optional) bool { return o.WasNull }))
	check(s.SetGlobal("level", func(l level) int { return int(l) }))
	expectDecoded(t, s, "{A = null, C = null}", struct {
		A, B optional
		C    *optional
	}{A: optional{true}})
	expect(t, s, "return wasNull(null), wasNull(), level('level 3')", "true false 3")
	expectMessage(t, fail(s, "level(3)"), "string expected, got number")
}

type signed struct{ Signature []byte }

func (s *signed) MarshalJSON() ([]byte, error) { return json.Marshal(*s) }

func TestAValueWithNoAddressComesBackToo(t *testing.T) {
	s := newState(t, stressed)
	expectRoundTrip(t, s, map[string]big.Int{"a": *big.NewInt(7)})
	expectRoundTrip(t, s, signed{[]byte("AAAA")})
	expectRoundTrip(t, s, &signed{[]byte("AAAA")})
}
